#include "limbic/kernels/cpu/patches.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "limbic/kernels/gemm.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "limbic/kernels/cpu/patches.cc"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace limbic::kernels::HWY_NAMESPACE {
namespace {
#include "limbic/kernels/cpu/lanes-inl.h"
#include "limbic/kernels/cpu/math-inl.h"
#include "limbic/kernels/cpu/tile-inl.h"
#include "limbic/kernels/cpu/winners-inl.h"

/// One group's share of the weights and the target, up to panel_width outputs wide.
struct Panel {
  const float* weights;
  Index weight_stride;
  const float* bias;
  Index width;
  Index source, target;  ///< offsets inside a pixel
};

/// The pixels of one tile.
struct Pixels {
  std::array<const float*, tile_rows> sources;
  std::array<Index, tile_rows> targets;
};

/// Walks a region's pixels, image after image.
class PixelCursor {
 public:
  PixelCursor(const Region& region, Index pixel)
      : rows_(region.rows),
        columns_(region.columns),
        image_(pixel / (rows_ * columns_)),
        row_(pixel / columns_ % rows_),
        column_(pixel % columns_) {}

  Index offset(const Steps& steps) const { return image_ * steps.image + row_ * steps.row + column_ * steps.column; }

  void advance() {
    if (++column_ < columns_) return;
    column_ = 0;
    if (++row_ < rows_) return;
    row_ = 0;
    ++image_;
  }

 private:
  Index rows_, columns_, image_, row_, column_;
};

template <int Vectors>
HWY_INLINE void sum_patch(Tile<tile_rows, Vectors>& tile, const Patch& patch, const Pixels& pixels,
                          const Panel& panel) {
  tile.for_each([&](Lanes& sum, int, Index column) LIMBIC_INLINE_LAMBDA { sum = load(panel.bias + column); });
  for (const Run& run : patch.runs) {
    tile.accumulate(pixels.sources, run.source, 1, panel.weights + run.weight_row * panel.weight_stride,
                    panel.weight_stride, run.length);
  }
}

template <int Vectors>
HWY_NOINLINE void multiply_tile(const PatchProduct& product, const Region& region, const Pixels& pixels,
                                const Panel& panel) {
  // Only a tile's last vector can be partial.
  const Index last_width = panel.width - (Vectors - 1) * lane_count;
  const auto width = [=](Index column) { return column < (Vectors - 1) * lane_count ? lane_count : last_width; };
  float* const target = product.target;
  Tile<tile_rows, Vectors> tile;
  sum_patch(tile, region.patches[0], pixels, panel);
  if (!product.rectify) {
    tile.for_each([&](Lanes& sum, int row, Index column)
                      LIMBIC_INLINE_LAMBDA { store(sum, target + pixels.targets[row] + column, width(column)); });
    return;
  }

  // The places of a pool window are tiles over the same pixels, so pooling is a maximum between tiles.
  Tile<tile_rows, Vectors> largest = tile;
  Places winners[tile_rows][Vectors];
  tile.for_each([&](Lanes&, int row, Index column)
                    LIMBIC_INLINE_LAMBDA { winners[row][column / lane_count] = hn::Zero(integers); });
  for (std::size_t i = 1; i < region.patches.size(); ++i) {
    sum_patch(tile, region.patches[i], pixels, panel);
    const Places place = hn::Set(integers, region.patches[i].place);
    tile.for_each([&](Lanes& sum, int row, Index column) LIMBIC_INLINE_LAMBDA {
      Lanes& best = largest.sums[row][column / lane_count];
      Places& winner = winners[row][column / lane_count];
      winner = hn::IfThenElse(hn::RebindMask(integers, sum > best), place, winner);
      best = maximum(best, sum);
    });
  }
  std::uint8_t* const stored_winners = product.winners;
  largest.for_each([&](Lanes& best, int row, Index column) LIMBIC_INLINE_LAMBDA {
    const Index at = pixels.targets[row] + column;
    store(relu(best), target + at, width(column));
    if (stored_winners == nullptr) return;
    const auto is_positive = hn::RebindMask(integers, best > splat(0));
    store_places(hn::IfThenElse(is_positive, winners[row][column / lane_count], hn::Set(integers, no_winner)),
                 stored_winners + at, width(column));
  });
}

void multiply_region(const PatchProduct& product, const Region& region, const Panel& panel, Prefetcher& prefetcher) {
  const Index count = product.images * region.rows * region.columns;
  const Index tiles = ceil_div(count, tile_rows);
  const Index begin = tiles * product.part / product.parts * tile_rows;
  const Index end = tiles * (product.part + 1) / product.parts * tile_rows;
  PixelCursor cursor(region, begin);
  for (Index first = begin; first < end; first += tile_rows) {
    prefetcher.step();
    Pixels pixels;
    for (int row = 0; row < tile_rows; ++row) {
      pixels.sources[row] = product.source + (region.source + panel.source + cursor.offset(product.plan.source));
      pixels.targets[row] = region.target + panel.target + cursor.offset(product.plan.target);
      if (first + row + 1 < count) cursor.advance();  // a partial last tile repeats its last pixel
    }
    with_constant<tile_vectors>(ceil_div(panel.width, lane_count), [&]<int Vectors>() HWY_ATTR {
      multiply_tile<Vectors>(product, region, pixels, panel);
    });
  }
}

void multiply_patches(const PatchProduct& product) {
  const PatchPlan& plan = product.plan;
  const Index stride = round_up(plan.outputs, lane_count);
  const Index pixels = product.images * plan.target.image / (plan.groups * plan.outputs);
  Prefetcher prefetcher = product.next_chunk;
  prefetcher.spread_over(pixels / tile_rows * plan.groups * ceil_div(plan.outputs, panel_width));
  for (Index group = 0; group < plan.groups; ++group) {
    for (Index column = 0; column < plan.outputs; column += panel_width) {
      const Panel panel{.weights = product.weights + group * plan.weight_rows * stride + column,
                        .weight_stride = stride,
                        .bias = product.bias + group * stride + column,
                        .width = std::min(panel_width, plan.outputs - column),
                        .source = group * plan.source.group,
                        .target = group * plan.target.group + column};
      for (const Region& region : plan.regions) multiply_region(product, region, panel, prefetcher);
    }
  }
}

}  // namespace
}  // namespace limbic::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace limbic::kernels {

HWY_EXPORT(multiply_patches);
void run(OnCpu, const PatchProduct& product) { HWY_DYNAMIC_DISPATCH(multiply_patches)(product); }

}  // namespace limbic::kernels
#endif
