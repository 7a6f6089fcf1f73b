#pragma once

#include "limbic/kernels/cuda/grid.cuh"

// Sums across threads, always in the same order. Every thread takes part, and gets the result.

namespace limbic::kernels::cuda {

template <class T, class Combine>
__device__ T warp_reduce(T value, const Combine& combine) {
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    value = combine(value, __shfl_xor_sync(all_lanes, value, distance));
  }
  return value;
}

template <class T>
__device__ T warp_sum(T value) {
  return warp_reduce(value, [](T a, T b) { return a + b; });
}

/// For a block of whole warps along x. `shared` has room for one T a warp, and is free again afterwards.
template <class T>
__device__ T block_sum(T value, T* shared) {
  value = warp_sum(value);
  if (threadIdx.x % warp_size == 0) shared[threadIdx.x / warp_size] = value;
  __syncthreads();
  T total = 0;
  for (unsigned warp = 0; warp < blockDim.x / warp_size; ++warp) total += shared[warp];
  __syncthreads();
  return total;
}

}  // namespace limbic::kernels::cuda
