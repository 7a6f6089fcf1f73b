#include "limbic/kernels/cuda/conv_operands.cuh"
#include "limbic/kernels/cuda/conv_paths.h"
#include "limbic/kernels/cuda/sum_parts.h"

// Convolution where a filter sees three channels at most: a first layer, or a depthwise one. There is little arithmetic
// for each value of y, so plain float32 loops keep up with memory, and x comes from the cache.

namespace limbic::kernels::cuda {
namespace {

/// A place in x, or a step from one.
struct Spot {
  int y = nowhere, x = 0;
  unsigned offset = 0;
};

/// The values of one patch of x.
struct ThinPatches {
  ThinPatches(const ConvShape& shape, const float* data)
      : x(input_of(shape, data)),
        height(Slide::of(shape.height)),
        width(Slide::of(shape.width)),
        windows(shape),
        group_filters(shape.group_filters()),
        size(shape.patch_size()) {
    for (int n = 0; n < size; ++n) {
      const int tap = n / x.channels;
      steps[n] = spot({0, tap / width.size * height.dilation, tap % width.size * width.dilation}, n % x.channels);
    }
  }

  constexpr Spot spot(const Pixel& at, int channel) const { return {at.y, at.x, x.offset(at, channel)}; }
  /// Where the patch of one filter at a pixel of z starts.
  constexpr Spot start(const Pixel& z, int filter) const {
    return spot({z.image, z.y * height.stride - height.padding, z.x * width.stride - width.padding},
                group_filters.divide(filter).quotient * x.channels);
  }
  __device__ float read(const Spot& first, const Spot& step) const {
    return x.contains(first.y + step.y, first.x + step.x) ? x.data[first.offset + step.offset] : 0;
  }

  Images x;
  Slide height, width;
  PoolWindows windows;
  Divisor group_filters;
  int size;
  Spot steps[largest_thin_patch];  ///< to each value of the patch; past its end, to nowhere
};

/// A thread takes `Filters` neighbouring values of y, and `Places` of their pool window at a time. Each weight that it
/// reads then serves all the places, and each value of x all the filters.
template <int Places, int Filters>
__global__ void __launch_bounds__(block_size)
    thin_conv_kernel(Conv conv, ThinPatches patches, Divisor threads_per_window, int count) {
  using Values = Pack<float, Filters>;
  const int thread = blockIdx.x * block_size + threadIdx.x;
  if (thread >= count) return;
  const auto [n, share] = threads_per_window.divide(thread);
  const int filter = share * Filters;
  const PoolWindows& windows = patches.windows;
  const Pixel window = windows.order[n];

  PoolMaximum<Filters> y(conv.shape.rectify);
  for (int first = 0; first < windows.places.value(); first += Places) {
    Spot starts[Places];
    Values z[Places];
#pragma unroll
    for (int p = 0; p < Places; ++p) {
      const Pixel pixel = windows.pixel(window, first + p);
      if (first + p < windows.places.value() && windows.contains(pixel)) starts[p] = patches.start(pixel, filter);
      z[p] = conv.bias != nullptr ? Values::at(conv.bias + filter) : Values{};
    }
    for (int k = 0; k < patches.size; ++k) {
      const Values weights = Values::at(conv.weights + (k * int(conv.shape.filters) + filter));
      const Spot step = patches.steps[k];
#pragma unroll
      for (int p = 0; p < Places; ++p) {
        const float x = patches.read(starts[p], step);
#pragma unroll
        for (int f = 0; f < Filters; ++f) z[p][f] += x * weights[f];
      }
    }
#pragma unroll
    for (int p = 0; p < Places; ++p) {
      if (starts[p].y != nowhere) y.offer(z[p], first + p);
    }
  }
  Values::at(conv.y + thread * Filters) = y.values;
  if (conv.winners != nullptr) Pack<std::uint8_t, Filters>::at(conv.winners + thread * Filters) = y.winners();
}

constexpr int warps = block_size / warp_size;
constexpr int weights_at_once = 9;
constexpr int windows_at_once = 4;
static_assert(largest_thin_patch % weights_at_once == 0);

/// dweights[k, f] += dy[window, f] x[patch of the window's winner, k], so the places that lost cost nothing. A lane has
/// one filter and nine of its weights, chosen by blockIdx.x and blockIdx.z. The warps of all blockIdx.y share the
/// windows. parts: [blockIdx.y, patch_size + 1, filters], with dbias last.
__global__ void __launch_bounds__(block_size, 3)
    thin_weight_gradient_kernel(ConvGradient conv, ThinPatches patches, int window_count, float* parts) {
  const int filters = conv.shape.filters;
  const int lane = threadIdx.x % warp_size;
  const int warp = threadIdx.x / warp_size;
  const int filter = blockIdx.x * warp_size + lane;
  const int first_weight = blockIdx.z * weights_at_once;

  float sums[weights_at_once + 1] = {};
  const int step = gridDim.y * warps * windows_at_once;
  for (int first = (blockIdx.y * warps + warp) * windows_at_once; first < window_count && filter < filters;
       first += step) {
    float dy[windows_at_once];  // several, to have enough reads on their way
    int winners[windows_at_once];
#pragma unroll
    for (int n = 0; n < windows_at_once; ++n) {
      const bool exists = first + n < window_count;
      const int at = (exists ? first + n : first) * filters + filter;
      dy[n] = conv.dy[at];
      winners[n] = !exists ? no_winner : conv.shape.rectify ? conv.winners[at] : 0;
    }
#pragma unroll
    for (int n = 0; n < windows_at_once; ++n) {
      const bool won = winners[n] != no_winner;
      const float dz = won ? dy[n] : 0;
      Spot start = patches.start(patches.windows.pixel(patches.windows.order[first + n], won ? winners[n] : 0), filter);
      if (!won) start.y = nowhere;
#pragma unroll
      for (int k = 0; k < weights_at_once; ++k) sums[k] += dz * patches.read(start, patches.steps[first_weight + k]);
      sums[weights_at_once] += dz;
    }
  }

  float* all_sums = shared_memory<float>();  // [weights_at_once + 1, warps, lanes]
#pragma unroll
  for (int k = 0; k <= weights_at_once; ++k) all_sums[k * block_size + threadIdx.x] = sums[k];
  __syncthreads();
  for (int k = warp; k <= weights_at_once && filter < filters; k += warps) {
    const bool is_bias = k == weights_at_once;
    if (is_bias ? blockIdx.z > 0 : first_weight + k >= patches.size) continue;
    float total = 0;
    for (int other = 0; other < warps; ++other) total += all_sums[k * block_size + other * warp_size + lane];
    const Index row = Index{blockIdx.y} * (patches.size + 1) + (is_bias ? patches.size : first_weight + k);
    parts[row * filters + filter] = total;
  }
}

/// One value of dx a thread: the sum of dz weights over the taps that meet its pixel, and over its group's filters.
__global__ void __launch_bounds__(block_size)
    thin_input_gradient_kernel(ConvGradient conv, Unpooled all_dz, PixelOrder order, Divisor channels,
                               Divisor group_channels, Divisor stride_y, Divisor stride_x, int count) {
  const int thread = blockIdx.x * block_size + threadIdx.x;
  if (thread >= count) return;
  const auto [pixel, any_channel] = channels.divide(thread);
  const auto [group, channel] = group_channels.divide(any_channel);
  const Pixel at = order[pixel];
  const Unpooled dz = all_dz.group(group);
  const int filters = dz.dy.channels;
  const Slide height = Slide::of(conv.shape.height);
  const Slide width = Slide::of(conv.shape.width);

  float sum = 0;
  for (int i = 0, top = at.y + height.padding; i < height.size && top >= 0; ++i, top -= height.dilation) {
    const auto [y, between_rows] = stride_y.divide(top);
    if (between_rows != 0) continue;
    for (int j = 0, left = at.x + width.padding; j < width.size && left >= 0; ++j, left -= width.dilation) {
      const auto [x, between_columns] = stride_x.divide(left);
      if (between_columns != 0) continue;
      const int row = (i * width.size + j) * group_channels.value() + channel;
      const float* weights = conv.weights + (row * dz.dy.pixel_stride + group * filters);
      for (int f = 0; f < filters; f += 4) {
        const Quad gradients = Unpooled::value(dz.fetch({at.image, y, x}, f, false));
        const Quad factors = load_quad(weights + f, filters - f, false);
#pragma unroll
        for (int n = 0; n < 4; ++n) sum += gradients[n] * factors[n];
      }
    }
  }
  conv.dx[thread] = sum;
}

}  // namespace

void convolve_directly(const Conv& conv) {
  const ConvShape& shape = conv.shape;
  const ThinPatches patches(shape, conv.x);
  const bool by_eights = shape.group_filters() % 8 == 0 && starts_pack<8>(conv.weights) && starts_pack<8>(conv.bias) &&
                         starts_pack<8>(conv.y) && starts_pack<8>(conv.winners);
  const bool by_fours = patches.windows.places.value() > 2;
  const auto kernel = by_eights ? (by_fours ? thin_conv_kernel<4, 8> : thin_conv_kernel<1, 8>)
                                : (by_fours ? thin_conv_kernel<4, 1> : thin_conv_kernel<1, 1>);
  const Index filters = by_eights ? 8 : 1;
  const int count = shape.batch * shape.output_size() / filters;
  launch_grid("thin conv", kernel, {ceil_div(count, block_size), block_size}, conv, patches,
              Divisor(shape.filters / filters), count);
}

void weight_gradient_directly(const ConvGradient& conv) {
  const ConvShape& shape = conv.shape;
  const int windows = shape.batch * shape.pool_height.output * shape.pool_width.output;
  const Index across = ceil_div(shape.filters, warp_size);
  const Index layers = ceil_div(shape.patch_size(), weights_at_once);
  const Index count = std::clamp<Index>(3 * properties().multiprocessors / (across * layers), 1,
                                        ceil_div(windows, warps * windows_at_once));
  const Index size = shape.patch_size() * shape.filters;
  const Workspace<float> parts(count * (size + shape.filters));
  launch_grid("thin conv weight gradient", thin_weight_gradient_kernel,
              {{across, count, layers}, block_size, (weights_at_once + 1) * block_size * sizeof(float)}, conv,
              ThinPatches(shape, conv.x), windows, parts.data());
  sum_parts({parts.data(), count, conv.dweights, size, conv.dbias, shape.filters});
}

void input_gradient_directly(const ConvGradient& conv) {
  const ConvShape& shape = conv.shape;
  const int count = shape.batch * shape.input_size();
  launch_grid("thin conv input gradient", thin_input_gradient_kernel, {ceil_div(count, block_size), block_size}, conv,
              Unpooled(conv), PixelOrder{shape.height.input, shape.width.input}, Divisor(shape.channels),
              Divisor(shape.group_channels()), Divisor(shape.height.stride), Divisor(shape.width.stride), count);
}

}  // namespace limbic::kernels::cuda
