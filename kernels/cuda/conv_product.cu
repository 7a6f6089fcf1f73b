#include "limbic/kernels/cuda/conv_operands.cuh"
#include "limbic/kernels/cuda/conv_paths.h"
#include "limbic/kernels/cuda/product.cuh"

// z [positions, filters] = patches of x [positions, taps x channels] times weights [taps x channels, filters].

namespace limbic::kernels::cuda {
namespace {

/// The patches of x, with the places of each pool window in neighbouring rows, so that a block holds whole windows.
struct PatchesByWindow : Patches<Images> {
  PoolWindows windows;
  int window_count;

  constexpr Row row(int i) const {
    const auto [window, place] = windows.places.divide(i);
    const Pixel z = windows.pixel(windows.order[window], place);
    return window_at(z, window < window_count && windows.contains(z));
  }
};

template <class Tiling>
__global__ void __launch_bounds__(Tiling::threads, Tiling::per_processor)
    conv_kernel(BlockGrid<Tiling> blocks, Conv conv, PatchesByWindow x, Patches<Images> weights, bool tf32) {
  const BlockRange range = blocks.own_range();
  const int group_start = range.item * weights.source.channels;
  x.source = x.source.group(range.item);
  const auto z = block_product<Tiling, DepthIn::columns, DepthIn::rows>(
      x, weights.group(range.item), range, tf32, conv.bias != nullptr ? conv.bias + group_start : nullptr);

  const PoolWindows& windows = x.windows;
  const int places = windows.places.value();
  const int first_window = windows.places.divide(range.first_row).quotient;
  const int window_count = windows.places.divide(range.rows < Tiling::rows ? range.rows : Tiling::rows).quotient;
  const bool whole = whole_quads(conv.y, weights.source.channels) && starts_pack<4>(conv.winners);
  z.for_each_quad(window_count, range.columns, [&](int n, int column) {
    const Pixel window = windows.order[first_window + n];
    PoolMaximum<4> y(conv.shape.rectify);
    for (int place = 0; place < places; ++place) {
      if (windows.contains(windows.pixel(window, place))) y.offer(z.quad(n * places + place, column), place);
    }
    const Index at = (first_window + n) * conv.shape.filters + group_start + range.first_column + column;
    store_quad(y.values, conv.y + at, range.columns - column, whole);
    if (conv.winners != nullptr) store_quad(y.winners(), conv.winners + at, range.columns - column, whole);
  });
}

}  // namespace

void convolve_as_product(const Conv& conv) {
  static_assert(largest_fused_pool <= SquareBlock::rows);
  const ConvShape& shape = conv.shape;
  const Index channels = shape.group_channels();
  const Index filters = shape.group_filters();
  const PatchesByWindow x{
      {input_of(shape, conv.x), {shape.batch, Slide::of(shape.height), Slide::of(shape.width), channels}},
      PoolWindows(shape),
      static_cast<int>(shape.batch * shape.pool_height.output * shape.pool_width.output)};
  // Seen as one image of [taps, channels] pixels, the weights get their rows of zeros where x's channels are padded.
  const Index taps = shape.height.size * shape.width.size;
  const Patches<Images> weights{Images::packed(conv.weights, taps, channels, shape.groups, filters),
                                pixel_rows(1, taps, x.layout.channels.value(), filters)};

  const Index places = x.windows.places.value();
  const Index rows = x.window_count * places;
  with_block(rows, filters, shape.groups, [&]<class Tiling>(Tiling) {
    const BlockGrid<Tiling> blocks(shape.groups, rows, filters, x.layout.columns, Tiling::rows / places * places);
    launch_grid("conv", conv_kernel<Tiling>, blocks.grid(), blocks, conv, x, weights, uses_tf32());
  });
}

}  // namespace limbic::kernels::cuda
