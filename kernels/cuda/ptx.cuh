#pragma once

#include <cuda_runtime.h>

#include <cstdint>

// All that kernels use beyond C++ and CUDA's intrinsics. The emulator has its own version of this file.

namespace limbic::kernels::cuda {

/// The block's Grid::shared_bytes, uninitialised and aligned to 16 bytes.
template <class T = float>
__device__ __forceinline__ T* shared_memory() {
  extern __shared__ float4 dynamic_shared_memory[];
  return reinterpret_cast<T*>(dynamic_shared_memory);
}

// Tensor cores, from capability 8.0 on: launch a kernel that calls these two only if uses_tf32().

/// The bits of the nearest number with a 10-bit fraction; ties go away from zero.
__device__ __forceinline__ std::uint32_t to_tf32(float x) {
  std::uint32_t bits = 0;
#if __CUDA_ARCH__ >= 800
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(x));
#else
  __trap();
#endif
  return bits;
}

/// C[16, 8] += A[16, 8] B[8, 8], by all 32 threads of a warp together. The low 13 bits of a and b are ignored. With
/// g = lane / 4 and t = lane % 4, a thread holds
///   a = A[g, t], A[g + 8, t], A[g, t + 4], A[g + 8, t + 4]
///   b = B[t, g], B[t + 4, g]
///   c = C[g, 2t], C[g, 2t + 1], C[g + 8, 2t], C[g + 8, 2t + 1]
__device__ __forceinline__ void mma_tf32(float (&c)[4], const std::uint32_t (&a)[4], const std::uint32_t (&b)[2]) {
#if __CUDA_ARCH__ >= 800
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#else
  __trap();
#endif
}

// Copies that go on while the thread computes. Below capability 8.0 they are done at once.

/// Starts a copy of 4, 8 or 16 bytes from global to shared memory, both aligned to that size. If not `present`, it
/// writes zeros and reads nothing.
template <int Bytes>
__device__ __forceinline__ void copy_async(void* to, const void* from, bool present = true) {
  static_assert(Bytes == 4 || Bytes == 8 || Bytes == 16);
#if __CUDA_ARCH__ >= 800
  const auto address = static_cast<std::uint32_t>(__cvta_generic_to_shared(to));
  const int read = present ? Bytes : 0;
  if constexpr (Bytes == 16) {  // only these can bypass the L1 cache
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(from), "r"(read) : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(address), "l"(from), "n"(Bytes), "r"(read)
                 : "memory");
  }
#else
  struct alignas(Bytes) Piece {
    float values[Bytes / 4];
  };
  *static_cast<Piece*>(to) = present ? *static_cast<const Piece*>(from) : Piece{};
#endif
}

/// Closes a group of this thread's copies, which may be empty.
__device__ __forceinline__ void commit_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/// Waits for all of this thread's groups but the newest `Pending`. Other threads see the values after a barrier.
template <int Pending = 0>
__device__ __forceinline__ void wait_for_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
}

}  // namespace limbic::kernels::cuda
