#include "limbic/kernels/cuda/conv_operands.cuh"
#include "limbic/kernels/cuda/conv_paths.h"
#include "limbic/kernels/cuda/product.cuh"
#include "limbic/kernels/cuda/sum_parts.h"

// dweights [taps x channels, filters] = the transposed patches of x [taps x channels, positions] times dz [positions,
// filters]. The result is small and the sum long, so it is split over the positions.

namespace limbic::kernels::cuda {
namespace {

/// The bias is the weight of an input that is always 1. With that as one more column, dbias is one more row of
/// dweights.
struct PatchesAndOne : Patches<Images> {
  static constexpr int one = -1;  // in place of a channel
  struct Fetched {
    Quad x;
    bool is_one;
  };

  constexpr Column column(int j) const { return j == layout.columns ? Column{nowhere, 0, one} : Patches::column(j); }
  __device__ Fetched fetch(const Row& first, const Column& tap, bool is_whole) const {
    return {Patches::fetch(first, tap, is_whole), tap.channel == one};
  }
  static __device__ Quad value(Fetched fetched) {
    if (fetched.is_one) fetched.x[0] = 1;
    return fetched.x;
  }
};

/// parts: [part of the positions, patch_size + 1, filters]
template <class Tiling>
__global__ void __launch_bounds__(Tiling::threads, Tiling::per_processor)
    weight_gradient_kernel(BlockGrid<Tiling> blocks, PatchesAndOne x, Patches<Unpooled> dz, float* parts,
                           Index part_size, bool tf32) {
  const BlockRange range = blocks.own_range();
  x.source = x.source.group(range.item);
  const auto sums = block_product<Tiling, DepthIn::rows, DepthIn::rows>(x, dz.group(range.item), range, tf32);

  const Images& dy = dz.source.dy;
  float* part = parts + blockIdx.y * part_size + range.item * dy.channels + range.first_column;
  sums.for_each_quad(range.rows, range.columns, [&](int row, int column) {
    const auto [tap, channel] = x.layout.channels.divide(range.first_row + row);
    if (channel >= x.source.channels) return;
    store_quad(sums.quad(row, column), part + ((tap * x.source.channels + channel) * dy.pixel_stride + column),
               range.columns - column, whole_quads(parts, dy.channels));
  });
}

}  // namespace

void weight_gradient_as_product(const ConvGradient& conv) {
  const ConvShape& shape = conv.shape;
  const Index filters = shape.group_filters();
  const PatchesAndOne x{{input_of(shape, conv.x),
                         {shape.batch, Slide::of(shape.height), Slide::of(shape.width), shape.group_channels()}}};
  const Patches<Unpooled> dz{Unpooled(conv), pixel_rows(shape.batch, shape.height.output, shape.width.output, filters)};

  const auto run_with = [&]<class Tiling>(Tiling) {
    BlockGrid<Tiling> blocks(shape.groups, x.layout.columns + 1, filters, x.layout.rows);
    blocks.split_depth_if_few();
    const Index size = shape.patch_size() * shape.filters;
    const Workspace<float> parts(blocks.parts() * (size + shape.filters));
    launch_grid("conv weight gradient", weight_gradient_kernel<Tiling>, blocks.grid(), blocks, x, dz, parts.data(),
                size + shape.filters, uses_tf32());
    sum_parts({parts.data(), blocks.parts(), conv.dweights, size, conv.dbias, shape.filters});
  };
  filters <= NarrowBlock::columns ? run_with(NarrowBlock{}) : run_with(SquareBlock{});
}

}  // namespace limbic::kernels::cuda
