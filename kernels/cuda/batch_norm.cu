#include "limbic/kernels/batch_norm.h"

#include "limbic/kernels/cuda/sums.cuh"

// Three launches either way: blocks sum parts of each channel, in float64; a warp adds up each channel's parts; and a
// second pass over memory gives the results.

namespace limbic::kernels {
namespace cuda {
namespace {

struct Sums {
  double of_a, of_ab;
};

/// A thread stays with one channel. A block has `width` neighbouring channels of `height` neighbouring rows at a time,
/// and the blocks along y share out the rows.
struct Layout {
  Layout(Index row_count, Index channel_count)
      : rows(row_count),
        channels(channel_count),
        width(static_cast<int>(std::min<Index>(channels, warp_size))),
        height(block_size / width),
        parts(std::max<Index>(
            std::min(rows / (Index{8} * height), Index{4} * properties().multiprocessors / ceil_div(channels, width)),
            1)) {}

  Grid grid(Index shared_bytes = 0) const {
    return {{ceil_div(channels, width), parts}, {width, height}, shared_bytes};
  }
  Grid warp_for_each_channel() const { return grid_for(channels * warp_size); }

  __device__ Index channel() const { return Index{blockIdx.x} * width + threadIdx.x; }

  /// Calls body(i) on each of this thread's places in [rows, channels].
  template <class Body>
  __device__ void for_each_value(const Body& body) const {
#pragma unroll 8
    for (Index row = Index{blockIdx.y} * height + threadIdx.y; row < rows; row += parts * height) {
      body(row * channels + channel());
    }
  }

  /// Calls body(channel, its sums) once for each channel, in a grid of warp_for_each_channel().
  template <class Body>
  __device__ void for_each_total(const Sums* partial, const Body& body) const {
    for_each_index(channels * warp_size, [&](Index thread) {
      const Index c = thread / warp_size;
      Sums sums{};
      for (Index part = thread % warp_size; part < parts; part += warp_size) {
        sums = {sums.of_a + partial[c * parts + part].of_a, sums.of_ab + partial[c * parts + part].of_ab};
      }
      sums = {warp_sum(sums.of_a), warp_sum(sums.of_ab)};
      if (thread % warp_size == 0) body(c, sums);
    });
  }

  Index rows, channels;
  int width, height;
  Index parts;
};

/// partial [channels, parts] gets the sums of a and a b. b is x less the channel's first value, since products of large
/// values would cancel. a is dy or, if that is null, b.
__global__ void sum_channels(const Layout layout, const float* x, const float* dy, Sums* partial) {
  const Index c = layout.channel();
  Sums sums{};
  if (c < layout.channels && layout.rows > 0) {
    const double first = x[c];
    layout.for_each_value([&](Index i) {
      const double b = x[i] - first;
      const double a = dy != nullptr ? dy[i] : b;
      sums = {sums.of_a + a, sums.of_ab + a * b};
    });
  }
  Sums* const column = shared_memory<Sums>() + threadIdx.x;
  column[threadIdx.y * layout.width] = sums;
  __syncthreads();
  if (threadIdx.y != 0 || c >= layout.channels) return;
  for (int i = layout.width; i < layout.height * layout.width; i += layout.width) {
    sums = {sums.of_a + column[i].of_a, sums.of_ab + column[i].of_ab};
  }
  partial[c * layout.parts + blockIdx.y] = sums;
}

__global__ void use_batch_statistics(const BatchNorm k, const Layout layout, const Sums* partial) {
  layout.for_each_total(partial, [&](Index c, const Sums& sums) {
    const double shift = sums.of_a / k.rows;
    k.use(c, k.x[c] + shift, std::max(sums.of_ab / k.rows - shift * shift, 0.0));
  });
}

__global__ void use_running_statistics(const BatchNorm k) {
  for_each_index(k.channels, [&](Index c) { k.use(c, k.running_mean[c], k.running_variance[c]); });
}

__device__ float normalized(float x, const ChannelStatistics& channel) {
  return (x - channel.center - channel.offset) * channel.scale;
}

__global__ void normalize(const BatchNorm k, const Layout layout) {
  const Index c = layout.channel();
  if (c >= k.channels) return;
  const ChannelStatistics channel = k.statistics[c];
  const float weight = k.weight[c];
  const float bias = k.bias[c];
  layout.for_each_value([&](Index i) { k.y[i] = normalized(__ldg(k.x + i), channel) * weight + bias; });
}

__global__ void parameter_gradients(const BatchNormGradient k, const Layout layout, const Sums* partial) {
  layout.for_each_total(partial, [&](Index c, const Sums& sums) {
    const ChannelStatistics channel = k.statistics[c];
    const double shift = k.rows > 0 ? double{channel.center} - k.x[c] + channel.offset : 0;
    k.dbias[c] = static_cast<float>(sums.of_a);
    k.dweight[c] = static_cast<float>((sums.of_ab - sums.of_a * shift) * channel.scale);
  });
}

__global__ void input_gradient(const BatchNormGradient k, const Layout layout) {
  const Index c = layout.channel();
  if (c >= k.channels) return;
  const ChannelStatistics channel = k.statistics[c];
  const float gain = k.weight[c] * channel.scale;
  const float mean = k.dbias[c] / k.rows;
  const float along_x = k.dweight[c] / k.rows;
  layout.for_each_value([&](Index i) {
    const float through_batch = k.training ? mean + normalized(__ldg(k.x + i), channel) * along_x : 0;
    k.dx[i] = gain * (__ldg(k.dy + i) - through_batch);
  });
}

constexpr Index sums_bytes = block_size * sizeof(Sums);

}  // namespace
}  // namespace cuda

void run(OnCuda, const BatchNorm& norm) {
  const cuda::Layout layout(norm.rows, norm.channels);
  if (norm.training) {
    const cuda::Workspace<cuda::Sums> partial(norm.channels * layout.parts);
    launch_grid("batch_norm sums", cuda::sum_channels, layout.grid(cuda::sums_bytes), layout, norm.x, nullptr,
                partial.data());
    launch_grid("batch_norm statistics", cuda::use_batch_statistics, layout.warp_for_each_channel(), norm, layout,
                partial.data());
  } else {
    launch_grid("batch_norm statistics", cuda::use_running_statistics, cuda::grid_for(norm.channels), norm);
  }
  launch_grid("batch_norm", cuda::normalize, layout.grid(), norm, layout);
}

void run(OnCuda, const BatchNormGradient& norm) {
  const cuda::Layout layout(norm.rows, norm.channels);
  const cuda::Workspace<cuda::Sums> partial(norm.channels * layout.parts);
  launch_grid("batch_norm sums", cuda::sum_channels, layout.grid(cuda::sums_bytes), layout, norm.x, norm.dy,
              partial.data());
  launch_grid("batch_norm parameter gradients", cuda::parameter_gradients, layout.warp_for_each_channel(), norm, layout,
              partial.data());
  if (norm.dx != nullptr) launch_grid("batch_norm gradient", cuda::input_gradient, layout.grid(), norm, layout);
}

}  // namespace limbic::kernels
