#pragma once

#include <cuda_runtime.h>

#include <cstdint>

// Takes the place of kernels/cuda/ptx.cuh, which says what each function does.

namespace emulator {

inline void* block_shared_memory = nullptr;

void multiply_fragments(float* c, const std::uint32_t* a, const std::uint32_t* b);
void start_copy(void* to, const void* from, int bytes, bool present);
void commit_copies();
void finish_copies(int pending_groups);

}  // namespace emulator

namespace limbic::kernels::cuda {

template <class T = float>
T* shared_memory() {
  return static_cast<T*>(emulator::block_shared_memory);
}

inline std::uint32_t to_tf32(float x) {
  return std::isnan(x) ? 0x7fffe000 : (__float_as_uint(x) + 0x1000) & 0xffffe000;
}

inline void mma_tf32(float (&c)[4], const std::uint32_t (&a)[4], const std::uint32_t (&b)[2]) {
  emulator::multiply_fragments(c, a, b);
}

template <int Bytes>
void copy_async(void* to, const void* from, bool present = true) {
  static_assert(Bytes == 4 || Bytes == 8 || Bytes == 16);
  emulator::start_copy(to, from, Bytes, present);
}

inline void commit_copies() { emulator::commit_copies(); }

template <int Pending = 0>
void wait_for_copies() {
  emulator::finish_copies(Pending);
}

}  // namespace limbic::kernels::cuda
