#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <type_traits>

#include "limbic/kernels/cuda/device.h"
#include "limbic/kernels/cuda/memory.h"
#include "limbic/kernels/cuda/ptx.cuh"
#include "limbic/kernels/cuda/runtime.h"

// How kernels are launched. A kernel's shared memory is all dynamic: it asks for it here, and finds it with
// shared_memory<T>().

namespace limbic::kernels::cuda {

inline constexpr int warp_size = 32;
inline constexpr unsigned all_lanes = 0xffffffff;

/// A number of blocks or threads along up to three axes.
struct Dimensions {
  constexpr Dimensions(Index along_x = 1, Index along_y = 1, Index along_z = 1) : x(along_x), y(along_y), z(along_z) {}
  Index x, y, z;
};

struct Grid {
  Dimensions blocks;  ///< at most 65,535 along y and z
  Dimensions threads;
  Index shared_bytes = 0;  ///< up to properties().shared_bytes
};

/// Queues kernel(arguments...) on the current stream. A grid without blocks does nothing.
template <class... Parameters>
void launch_grid(const char* name, void (*kernel)(Parameters...), const Grid& grid,
                 std::type_identity_t<Parameters>... arguments) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): of a pointer, its own size is meant
  static_assert((std::is_trivially_copyable_v<Parameters> && ...) && (sizeof(Parameters) + ... + 0) <= 4096);
  if (grid.blocks.x == 0 || grid.blocks.y == 0 || grid.blocks.z == 0) return;
  // Too large a count must stay too large, so that CUDA refuses it.
  const auto count = [](Index n) { return static_cast<unsigned>(std::min<Index>(n, 0xffffffff)); };
  const auto as_dim3 = [&](const Dimensions& d) { return dim3(count(d.x), count(d.y), count(d.z)); };
  cudaStream_t stream = prepare_launch(name, reinterpret_cast<const void*>(kernel), grid.shared_bytes);
  void* addresses[] = {static_cast<void*>(&arguments)..., nullptr};
  check(cudaLaunchKernel(kernel, as_dim3(grid.blocks), as_dim3(grid.threads), addresses, grid.shared_bytes, stream),
        name);
}

inline constexpr int block_size = 256;

/// Enough blocks of block_size threads for for_each_index(count), and no more than keep the GPU full.
inline Grid grid_for(Index count) {
  return {std::min<Index>(ceil_div(count, block_size), 8 * properties().multiprocessors), block_size};
}

/// Calls body(i) for each i in [0, count), with neighbouring threads of the grid at neighbouring i.
template <class Body>
__device__ void for_each_index(Index count, const Body& body) {
  const Index threads = Index{gridDim.x} * blockDim.x;
  for (Index i = Index{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += threads) body(i);
}

/// Whether all the addresses are multiples of `bytes`, as a load or store of that width needs.
template <class... Pointers>
__host__ __device__ bool is_aligned(unsigned bytes, Pointers... addresses) {
  return (reinterpret_cast<std::uintptr_t>(addresses) | ...) % bytes == 0;
}

}  // namespace limbic::kernels::cuda
