// GPU memory is a range of addresses that are never used twice. Each allocation ends, to within 16 bytes, at a page
// that cannot be touched, and its own pages can be touched only while the GPU works.

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <map>
#include <span>

#include "tests/emulator/machine.h"

namespace emulator {
namespace {

constexpr std::size_t address_space = std::size_t{1} << 38;
constexpr std::size_t most_shared_bytes = 256 << 10;

std::size_t page_size() {
  static const std::size_t size = sysconf(_SC_PAGESIZE);
  return size;
}

std::size_t round_up(std::size_t value, std::size_t multiple) { return (value + multiple - 1) / multiple * multiple; }

/// Sizes by address.
using Ranges = std::map<const std::byte*, std::size_t>;

struct Memory {
  Memory();

  /// Pages with untouchable ones on both sides.
  std::span<std::byte> next_pages(std::size_t bytes) {
    const std::span pages(start + used + 16 * page_size(), round_up(bytes, page_size()));
    used = pages.data() + pages.size() - start;
    if (used > address_space) fail("the addresses are used up");
    mprotect(pages.data(), pages.size(), PROT_READ | PROT_WRITE);
    return pages;
  }
  bool contains(const void* address) const { return address >= start && address < start + address_space; }

  std::byte* start;
  std::size_t used = 0;
  std::size_t allocated = 0;
  int accesses = 0;
  Ranges on_gpu, pinned;
  std::span<std::byte> shared;
};

Memory& memory() {
  static auto* const state = new Memory;
  return *state;
}

void on_signal(int signal, siginfo_t* info, void*) {
  if (signal == SIGILL) fail("a misaligned access or another trap");
  fail(memory().contains(info->si_addr) ? "GPU memory was touched by the host, out of bounds or after it was freed"
                                        : "an invalid address was touched");
}

Memory::Memory()
    : start(static_cast<std::byte*>(
          mmap(nullptr, address_space, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {
  if (start == MAP_FAILED) fail("no addresses could be reserved");
  madvise(start, address_space, MADV_DONTDUMP);
  shared = next_pages(most_shared_bytes);
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_RESETHAND;
  for (const int signal : {SIGSEGV, SIGILL}) sigaction(signal, &action, nullptr);
}

std::span<std::byte> pages_of(const std::byte* address, std::size_t bytes) {
  const std::size_t offset = address - memory().start;
  const std::size_t first = offset / page_size() * page_size();
  return {memory().start + first, round_up(offset + bytes, page_size()) - first};
}

void protect_all(int protection) {
  for (const auto& [address, bytes] : memory().on_gpu) {
    const std::span pages = pages_of(address, bytes);
    mprotect(pages.data(), pages.size(), protection);
  }
}

bool lies_in(const Ranges& ranges, const void* address, std::size_t bytes) {
  const auto* first = static_cast<const std::byte*>(address);
  auto range = ranges.upper_bound(first);
  if (range == ranges.begin()) return false;
  --range;
  return first + bytes <= range->first + range->second;
}

/// The end of `pages`, as near as alignment allows; AddressSanitizer guards the rest.
std::byte* place_at_end(std::span<std::byte> pages, std::size_t bytes) {
  std::byte* address = pages.data() + pages.size() - round_up(bytes, 16);
  ASAN_POISON_MEMORY_REGION(pages.data(), pages.size());
  ASAN_UNPOISON_MEMORY_REGION(address, bytes);
  return address;
}

}  // namespace

MemoryAccess::MemoryAccess() {
  if (memory().accesses++ == 0) protect_all(PROT_READ | PROT_WRITE);
}

MemoryAccess::~MemoryAccess() {
  if (--memory().accesses == 0) protect_all(PROT_NONE);
}

bool is_gpu_memory(const void* address, std::size_t bytes) { return lies_in(memory().on_gpu, address, bytes); }

bool points_to_host([[maybe_unused]] const void* word) {
#ifdef __SANITIZE_ADDRESS__
  return false;  // ASan's heap starts at round addresses, which a pair of integers such as (1, 25344) spells
#else
  const auto number = reinterpret_cast<std::uintptr_t>(word);
  // Linux puts a program, its heap and its stack above this, and a pair of small integers lies below.
  if (number < std::uintptr_t{0x5000} << 32 || memory().contains(word) || lies_in(memory().pinned, word, 1))
    return false;
  unsigned char resident = 0;
  void* page = const_cast<char*>(static_cast<const char*>(word)) - number % page_size();
  return mincore(page, 1, &resident) == 0 && (resident & 1) != 0;
#endif
}

std::byte* new_shared_memory(std::size_t bytes) {
  std::byte* address = place_at_end(memory().shared, bytes);
  std::memset(address, unwritten, bytes);
  return address;
}

}  // namespace emulator

using namespace emulator;

cudaError_t cudaMalloc(void** address, std::size_t bytes) {
  const std::scoped_lock lock(api_mutex);
  if (memory().allocated + bytes > gpu.memory) return cudaErrorMemoryAllocation;
  const std::span pages = memory().next_pages(bytes);
  std::memset(pages.data(), unwritten, pages.size());
  mprotect(pages.data(), pages.size(), PROT_NONE);
  std::byte* first = place_at_end(pages, bytes);
  memory().on_gpu[first] = bytes;
  memory().allocated += bytes;
  *address = first;
  return cudaSuccess;
}

cudaError_t cudaFree(void* address) {
  const std::scoped_lock lock(api_mutex);
  finish_all_work();
  const auto range = memory().on_gpu.extract(static_cast<std::byte*>(address));
  if (!range) fail("cudaFree of an address that is not allocated");
  const std::span pages = pages_of(range.key(), range.mapped());
  mprotect(pages.data(), pages.size(), PROT_READ);
  ASAN_UNPOISON_MEMORY_REGION(pages.data(), pages.size());
  const auto is_untouched = [](const std::byte* begin, const std::byte* end) {
    return std::count(begin, end, std::byte{unwritten}) == end - begin;
  };
  if (!is_untouched(pages.data(), range.key()) ||
      !is_untouched(range.key() + range.mapped(), pages.data() + pages.size())) {
    fail(fmt::format("a kernel wrote out of bounds, next to an allocation of {} bytes", range.mapped()));
  }
  madvise(pages.data(), pages.size(), MADV_DONTNEED);
  mprotect(pages.data(), pages.size(), PROT_NONE);
  memory().allocated -= range.mapped();
  return cudaSuccess;
}

cudaError_t cudaMallocHost(void** address, std::size_t bytes) {
  const std::scoped_lock lock(api_mutex);
  *address = std::memset(std::malloc(bytes), unwritten, bytes);
  memory().pinned[static_cast<std::byte*>(*address)] = bytes;
  return cudaSuccess;
}

cudaError_t cudaFreeHost(void* address) {
  const std::scoped_lock lock(api_mutex);
  memory().pinned.erase(static_cast<std::byte*>(address));
  std::free(address);
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  const std::scoped_lock lock(api_mutex);
  *total = gpu.memory;
  *free = gpu.memory - std::min(memory().allocated, gpu.memory);
  return cudaSuccess;
}
