#include <numeric>

#include "limbic/kernels/cuda/conv_operands.cuh"
#include "limbic/kernels/cuda/conv_paths.h"
#include "limbic/kernels/cuda/product.cuh"

// dx [pixels, channels] = patches of dz [pixels, taps x filters] times weights [taps x filters, channels].
//
// With a stride s, a pixel meets only one tap in s along each axis, and pixels s apart meet the same ones. So the
// pixels are sorted into phases by their position modulo s, and each phase is a product of its own over just its taps.

namespace limbic::kernels::cuda {
namespace {

/// The pixels start, start + s, ... of one axis. Pixel start + n s gets dz[n + shift - u step_in_dz] weights[first +
/// u step] for each u: two sliding windows.
struct AxisPhase {
  Slide over_dz, over_weights;
};

AxisPhase axis_phase(const WindowAxis& axis, Index start) {
  // Tap i meets these pixels if s divides start + padding - i dilation.
  const Index common = std::gcd(axis.stride, axis.dilation);
  const Index step = axis.stride / common;
  const auto distance = [&](Index tap) { return start + axis.padding - tap * axis.dilation; };
  Index first = 0;
  while (first < axis.size && distance(first) % axis.stride != 0) ++first;
  const Index taps = ceil_div(axis.size - first, step);
  const Index pixels = ceil_div(axis.input - start, axis.stride);
  return {Slide::of({.output = pixels,
                     .size = taps,
                     .padding = -distance(first) / axis.stride,
                     .dilation = -axis.dilation / common}),
          Slide::of({.size = taps, .padding = -first, .dilation = step})};
}

struct Phase {
  int start_y, start_x;
  PatchLayout dz, weights;
};

/// Those of one launch, by blockIdx.z: all that there are with stride 2.
struct Phases {
  static constexpr int most = 4;
  Phase list[most];
};

template <class Tiling>
__global__ void __launch_bounds__(Tiling::threads, Tiling::per_processor)
    input_gradient_kernel(BlockGrid<Tiling> blocks, ConvGradient conv, Phases phases, Unpooled dz, Images weights,
                          bool tf32) {
  const Phase phase = phases.list[blockIdx.z];
  BlockRange range = blocks.own_range();
  range.rows = phase.dz.rows - range.first_row;
  range.end_k = phase.dz.columns;
  if (range.rows <= 0) return;
  const auto sums = block_product<Tiling, DepthIn::columns, DepthIn::columns>(
      Patches<Unpooled>{dz.group(range.item), phase.dz}, Patches<Images>{weights.group(range.item), phase.weights},
      range, tf32);

  const ConvShape& shape = conv.shape;
  const int channels = phase.weights.rows;
  float* dx = conv.dx + range.item * channels + range.first_column;
  sums.for_each_quad(range.rows, range.columns, [&](int row, int column) {
    const Pixel at = phase.dz.order[range.first_row + row];
    const int y = phase.start_y + at.y * int(shape.height.stride);
    const int x = phase.start_x + at.x * int(shape.width.stride);
    const int pixel = (at.image * int(shape.height.input) + y) * int(shape.width.input) + x;
    store_quad(sums.quad(row, column), dx + (pixel * int(shape.channels) + column), range.columns - column,
               whole_quads(conv.dx, channels));
  });
}

Phase phase_at(const ConvShape& shape, Index y, Index x) {
  const AxisPhase down = axis_phase(shape.height, y);
  const AxisPhase across = axis_phase(shape.width, x);
  return {int(y),
          int(x),
          {shape.batch, down.over_dz, across.over_dz, shape.group_filters()},
          {shape.group_channels(), down.over_weights, across.over_weights, shape.group_filters()}};
}

}  // namespace

void input_gradient_as_product(const ConvGradient& conv) {
  const ConvShape& shape = conv.shape;
  // Each channel's weights are an image of [kernel height, kernel width, filters].
  Images weights =
      Images::packed(conv.weights, shape.height.size, shape.width.size, shape.groups, shape.group_filters());
  weights.image_stride = weights.pixel_stride;
  weights.row_stride *= shape.group_channels();
  weights.pixel_stride *= shape.group_channels();

  const Index across = std::min(shape.width.stride, shape.width.input);
  const Index total = std::min(shape.height.stride, shape.height.input) * across;
  for (Index first = 0; first < total; first += Phases::most) {
    const Index count = std::min<Index>(Phases::most, total - first);
    Phases phases{};
    int rows = 0;
    for (Index n = 0; n < count; ++n) {
      phases.list[n] = phase_at(shape, (first + n) / across, (first + n) % across);
      rows = std::max(rows, phases.list[n].dz.rows);
    }
    with_block(rows, shape.group_channels(), count * shape.groups, [&]<class Tiling>(Tiling) {
      const BlockGrid<Tiling> blocks(shape.groups, rows, shape.group_channels(), 0);  // each phase has its own depth
      launch_grid("conv input gradient", input_gradient_kernel<Tiling>, blocks.grid(count), blocks, conv, phases,
                  Unpooled(conv), weights, uses_tf32());
    });
  }
}

}  // namespace limbic::kernels::cuda
