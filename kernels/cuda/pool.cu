#include "limbic/kernels/pool.h"

#include <limits>

#include "limbic/kernels/cuda/grid.cuh"
#include "limbic/kernels/cuda/lanes.cuh"

namespace limbic::kernels {
namespace cuda {
namespace {

/// Where element i lies in [batch, rows, columns, channels].
struct Place {
  __device__ Place(Index i, Index rows, Index columns, Index channels)
      : image(i / channels / columns / rows),
        row(i / channels / columns % rows),
        column(i / channels % columns),
        channel(i % channels) {}

  Index image, row, column, channel;
};

/// The start of one channel of one image in x.
__device__ Index plane_of(const PoolShape& shape, const Place& place) {
  return place.image * shape.height.input * shape.width.input * shape.channels + place.channel;
}

/// A thread to each value of y.
__global__ void pool_windows(const Pool pool, Index count) {
  const PoolShape& shape = pool.shape;
  for_each_index(count, [&](Index i) {
    const Place place(i, shape.height.output, shape.width.output, shape.channels);
    const float* x = pool.x + plane_of(shape, place);
    float largest = -std::numeric_limits<float>::infinity();
    float sum = 0;
    int taps = 0;
    for_each_tap(shape.height, shape.width, place.row, place.column, [&](Index, Index pixel) {
      largest = maximum(largest, x[pixel * shape.channels]);
      sum += x[pixel * shape.channels];
      ++taps;
    });
    pool.y[i] = shape.pooling == Pooling::max ? largest : sum / static_cast<float>(taps);
  });
}

/// The windows [first, end) along an axis cover this input position.
struct Covering {
  __device__ Covering(const WindowAxis& axis, Index at)
      : first(std::max<Index>(at + axis.padding - axis.size + axis.stride, 0) / axis.stride),
        end(std::min((at + axis.padding) / axis.stride + 1, axis.output)) {}

  Index first, end;
};

/// The part of one window's dy that goes to the input at `place`.
__device__ float share_of(const PoolGradient& pool, const Place& place, Index row, Index column) {
  const PoolShape& shape = pool.shape;
  const Index output =
      ((place.image * shape.height.output + row) * shape.width.output + column) * shape.channels + place.channel;
  if (shape.pooling == Pooling::average) {
    int taps = 0;
    for_each_tap(shape.height, shape.width, row, column, [&](Index, Index) { ++taps; });
    return pool.dy[output] / static_cast<float>(taps);
  }
  const float* x = pool.x + plane_of(shape, place);
  const Index own = place.row * shape.width.input + place.column;
  const float largest = pool.y[output];
  if (x[own * shape.channels] != largest) return 0;
  bool is_first = true;
  for_each_tap(shape.height, shape.width, row, column, [&](Index, Index pixel) {
    if (pixel < own && x[pixel * shape.channels] == largest) is_first = false;
  });
  return is_first ? pool.dy[output] : 0;
}

/// A thread to each value of dx, which collects from the windows over it.
__global__ void pool_gradient(const PoolGradient pool, Index count) {
  const PoolShape& shape = pool.shape;
  for_each_index(count, [&](Index i) {
    const Place place(i, shape.height.input, shape.width.input, shape.channels);
    const Covering rows(shape.height, place.row);
    const Covering columns(shape.width, place.column);
    float dx = 0;
    for (Index row = rows.first; row < rows.end; ++row) {
      for (Index column = columns.first; column < columns.end; ++column) dx += share_of(pool, place, row, column);
    }
    pool.dx[i] = dx;
  });
}

}  // namespace
}  // namespace cuda

void run(OnCuda, const Pool& pool) {
  const Index count = pool.shape.batch * pool.shape.height.output * pool.shape.width.output * pool.shape.channels;
  cuda::launch_grid("pool", cuda::pool_windows, cuda::grid_for(count), pool, count);
}

void run(OnCuda, const PoolGradient& pool) {
  const Index count = pool.shape.batch * pool.shape.height.input * pool.shape.width.input * pool.shape.channels;
  cuda::launch_grid("pool_gradient", cuda::pool_gradient, cuda::grid_for(count), pool, count);
}

}  // namespace limbic::kernels
