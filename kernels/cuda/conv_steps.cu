#include "limbic/kernels/cuda/conv_operands.cuh"
#include "limbic/kernels/cuda/conv_paths.h"

// Bias, ReLU and the pool as passes of their own: for cuDNN's convolutions, and for pool windows too large to fuse.
// A thread takes four neighbouring filters.

namespace limbic::kernels::cuda {
namespace {

__global__ void finish_kernel(Conv conv, Images z, PoolWindows windows, Divisor quads, int count) {
  const int thread = blockIdx.x * block_size + threadIdx.x;
  if (thread >= count) return;
  const auto [n, quad] = quads.divide(thread);
  const int filter = 4 * quad;
  const int left = z.channels - filter;
  const Quad bias = conv.bias != nullptr ? load_quad(conv.bias + filter, left, false) : Quad{};
  const Pixel window = windows.order[n];

  PoolMaximum<4> y(conv.shape.rectify);
  for (int place = 0; place < windows.places.value(); ++place) {
    const Pixel pixel = windows.pixel(window, place);
    if (!windows.contains(pixel)) continue;
    Quad sums = z.fetch(pixel, filter, z.aligned);
#pragma unroll
    for (int f = 0; f < 4; ++f) sums[f] += bias[f];
    y.offer(sums, place);
  }
  const int at = n * z.channels + filter;
  const bool whole = whole_quads(conv.y, z.channels) && starts_pack<4>(conv.winners);
  store_quad(y.values, conv.y + at, left, whole);
  if (conv.winners != nullptr) store_quad(y.winners(), conv.winners + at, left, whole);
}

__global__ void unpool_kernel(Unpooled from, float* dz, PixelOrder order, Divisor quads, int count) {
  const int thread = blockIdx.x * block_size + threadIdx.x;
  if (thread >= count) return;
  const auto [n, quad] = quads.divide(thread);
  const int filters = from.dy.channels;
  store_quad(Unpooled::value(from.fetch(order[n], 4 * quad, from.aligned)), dz + (n * filters + 4 * quad),
             filters - 4 * quad, whole_quads(dz, filters));
}

}  // namespace

void finish_conv(const Conv& conv, const float* z) {
  const ConvShape& shape = conv.shape;
  const Divisor quads = ceil_div(shape.filters, 4);
  const int count = shape.batch * shape.pool_height.output * shape.pool_width.output * quads.value();
  launch_grid("finish conv", finish_kernel, {ceil_div(count, block_size), block_size}, conv,
              Images::packed(z, shape.height.output, shape.width.output, 1, shape.filters), PoolWindows(shape), quads,
              count);
}

void unpool(const ConvGradient& conv, float* dz) {
  ConvGradient ungrouped = conv;
  ungrouped.shape.groups = 1;
  const ConvShape& shape = conv.shape;
  const Divisor quads = ceil_div(shape.filters, 4);
  const int count = shape.batch * shape.height.output * shape.width.output * quads.value();
  launch_grid("unpool", unpool_kernel, {ceil_div(count, block_size), block_size}, Unpooled(ungrouped), dz,
              PixelOrder{shape.height.output, shape.width.output}, quads, count);
}

}  // namespace limbic::kernels::cuda
