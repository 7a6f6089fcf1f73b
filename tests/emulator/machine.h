#pragma once

#include <cuda_runtime.h>
#include <fmt/core.h>

#include <cstddef>
#include <mutex>
#include <string>

#include "tests/emulator/emulator.h"

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size)
#define ASAN_UNPOISON_MEMORY_REGION(address, size)
#endif

// What the emulator's files share.

namespace emulator {

/// In every byte of memory that nothing has written: NaN as a float, -1 as an integer.
inline constexpr int unwritten = 0xff;

/// Held by every call of the CUDA API.
inline std::recursive_mutex api_mutex;

/// Prints the problem, with the kernel and thread that are running, and aborts.
[[noreturn]] void fail(const std::string& problem);

/// "in kernel map, block (1, 0, 0), thread (7, 0, 0)", or "on the host".
std::string whereabouts();

inline std::size_t shared_limit() {
  const int kilobytes = gpu.capability >= 90 ? 227 : gpu.capability == 80 ? 163 : gpu.capability > 80 ? 99 : 64;
  return std::size_t{1024} * kilobytes;
}

void run_grid(const Launch& launch);

/// Runs the work of all streams.
void finish_all_work();

/// GPU memory can be touched only while one of these lives.
class MemoryAccess {
 public:
  MemoryAccess();
  ~MemoryAccess();
};

/// Whether the whole range lies in one allocation.
bool is_gpu_memory(const void* address, std::size_t bytes);
/// Whether a word looks like the address of ordinary host memory.
bool points_to_host(const void* word);

/// Unwritten memory for a block. What follows it cannot be touched.
std::byte* new_shared_memory(std::size_t bytes);

}  // namespace emulator
