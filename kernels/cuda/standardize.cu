#include "limbic/kernels/standardize.h"

#include "limbic/kernels/cuda/sums.cuh"

// A block to a row, which it reads twice: for the sums, in float64, and then from the cache for the results.

namespace limbic::kernels {
namespace cuda {
namespace {

/// About 16 values for each thread.
Grid grid_for_rows(Index rows, Index length) {
  const Index warps = std::clamp<Index>(length / (16 * warp_size), 1, 16);
  return {std::min<Index>(rows, 32 * properties().multiprocessors), warps * warp_size, warps * Index{sizeof(double)}};
}

/// Squares are taken round the row's first value, since those of large values would cancel.
template <class T>
__global__ void standardize_rows(const Standardize k) {
  for (Index row = blockIdx.x; row < k.rows; row += gridDim.x) {
    const T* x = static_cast<const T*>(k.x) + row * k.length;
    float* y = k.y + row * k.length;
    const double first = x[0];
    double sum = 0;
    double squares = 0;
#pragma unroll 8
    for (Index i = threadIdx.x; i < k.length; i += blockDim.x) {
      const double centered = x[i] - first;
      sum += centered;
      squares += centered * centered;
    }
    const double shift = block_sum(sum, shared_memory<double>()) / k.length;
    const double variance = block_sum(squares, shared_memory<double>()) / k.length - shift * shift;
    const auto scale = static_cast<float>(1 / std::sqrt(std::max(variance, 0.0) + k.epsilon));
    // One float32 cannot hold a large mean to within a small deviation.
    const auto center = static_cast<float>(first + shift);
    const auto offset = static_cast<float>(first + shift - center);
#pragma unroll 8
    for (Index i = threadIdx.x; i < k.length; i += blockDim.x) y[i] = (__ldg(x + i) - center - offset) * scale;
    if (threadIdx.x == 0) k.scale[row] = scale;
  }
}

__global__ void standardize_rows_gradient(const StandardizeGradient k) {
  for (Index row = blockIdx.x; row < k.rows; row += gridDim.x) {
    const Index end = (row + 1) * k.length;
    double sum = 0;
    double products = 0;
#pragma unroll 8
    for (Index i = row * k.length + threadIdx.x; i < end; i += blockDim.x) {
      sum += k.dy[i];
      products += k.dy[i] * k.y[i];
    }
    const auto mean = static_cast<float>(block_sum(sum, shared_memory<double>()) / k.length);
    const auto along_y = static_cast<float>(block_sum(products, shared_memory<double>()) / k.length);
    const float scale = k.scale[row];
#pragma unroll 8
    for (Index i = row * k.length + threadIdx.x; i < end; i += blockDim.x) {
      k.dx[i] = scale * (__ldg(k.dy + i) - mean - __ldg(k.y + i) * along_y);
    }
  }
}

}  // namespace
}  // namespace cuda

void run(OnCuda, const Standardize& standardize) {
  const auto kernel =
      standardize.type == DType::uint8 ? cuda::standardize_rows<std::uint8_t> : cuda::standardize_rows<float>;
  cuda::launch_grid("standardize", kernel, cuda::grid_for_rows(standardize.rows, standardize.length), standardize);
}

void run(OnCuda, const StandardizeGradient& standardize) {
  cuda::launch_grid("standardize gradient", cuda::standardize_rows_gradient,
                    cuda::grid_for_rows(standardize.rows, standardize.length), standardize);
}

}  // namespace limbic::kernels
