#include "limbic/kernels/gemm.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "limbic/kernels/cpu/scratch.h"
#include "limbic/kernels/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "limbic/kernels/cpu/gemm.cc"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace limbic::kernels::HWY_NAMESPACE {
namespace {
#include "limbic/kernels/cpu/lanes-inl.h"
#include "limbic/kernels/cpu/math-inl.h"
#include "limbic/kernels/cpu/tile-inl.h"

// A block of a stays in the L2 cache while each panel of b passes over it.
constexpr Index block_rows = 384;
constexpr Index block_depth = 256;

/// One block of a times one panel of b.
struct PanelProduct {
  Index rows, columns, depth;
  Matrix a;
  Matrix b;  ///< contiguous rows of whole vectors
  float* c;
  Index c_stride;
  Matrix start;  ///< what is added to the sums: zeros, the bias, or c after an earlier block of depth
  bool relu;
};

template <int Rows, int Vectors>
HWY_NOINLINE void multiply_tile(const PanelProduct& product, Index first_row) {
  // Only a tile's last vector can be partial.
  const Index last_width = product.columns - (Vectors - 1) * lane_count;
  const auto width = [=](Index column) { return column < (Vectors - 1) * lane_count ? lane_count : last_width; };
  const float* start = product.start.at(first_row, 0);
  const Index c_stride = product.c_stride;
  float* c = product.c + first_row * c_stride;
  Tile<Rows, Vectors> tile;
  tile.for_each([&](Lanes& sum, int row, Index column) LIMBIC_INLINE_LAMBDA {
    sum = splat(0);
    __builtin_prefetch(c + row * c_stride + column, 1);  // it arrives while the sums are made
  });
  tile.accumulate(row_pointers<Rows>(product.a.at(first_row, 0), product.a.row_stride), 0, product.a.column_stride,
                  product.b.data, product.b.row_stride, product.depth);
  // Added last: one running sum through all blocks of a great depth would round several times worse.
  tile.for_each([&](Lanes& sum, int row, Index column) LIMBIC_INLINE_LAMBDA {
    sum += load(start + row * product.start.row_stride + column, width(column));
  });
  if (product.relu) tile.for_each([](Lanes& sum, int, Index) LIMBIC_INLINE_LAMBDA { sum = relu(sum); });
  tile.for_each([&](Lanes& sum, int row, Index column)
                    LIMBIC_INLINE_LAMBDA { store(sum, c + row * c_stride + column, width(column)); });
}

/// The whole of one product on this thread. The rows of c lie c_stride apart.
void multiply_serially(const Gemm& gemm, Index c_stride) {
  static constexpr float zeros[panel_width] = {};
  const Index depth_step = round_up(ceil_div(gemm.depth, ceil_div(gemm.depth, block_depth)), lane_count);
  const Index row_step = round_up(ceil_div(gemm.rows, ceil_div(gemm.rows, block_rows)), 48);  // whole tiles and squares
  // A transposed a is read in place, unless a tile would then walk through many pages.
  const bool pack_a = gemm.a.column_stride >= 1024 && gemm.depth > 64;
  const Scratch packed_a(pack_a ? row_step * depth_step : 0);
  const Scratch packed_b(depth_step * panel_width);

  for (Index row = 0; row < gemm.rows; row += row_step) {
    const Index rows = std::min(row_step, gemm.rows - row);
    for (Index k = 0; k < gemm.depth; k += depth_step) {
      const Index depth = std::min(depth_step, gemm.depth - k);
      Matrix a = gemm.a.block(row, k);
      if (pack_a) {
        pack(a, rows, depth, packed_a.data(), depth_step);
        a = {packed_a.data(), depth_step};
      }
      for (Index column = 0; column < gemm.columns; column += panel_width) {
        const Index columns = std::min(panel_width, gemm.columns - column);
        Matrix b = gemm.b.block(k, column);
        // A copy of b pays if it makes the panel compact and several tiles read it.
        const bool readable = b.column_stride == 1 && columns % lane_count == 0;
        if (!readable || (b.row_stride > panel_width && rows > tile_rows)) {
          pack(b, depth, columns, packed_b.data(), panel_width);
          b = {packed_b.data(), panel_width};
        }
        float* c = gemm.c + row * c_stride + column;
        const Matrix start = k > 0 ? Matrix{c, c_stride} : Matrix{gemm.bias != nullptr ? gemm.bias + column : zeros, 0};
        const PanelProduct product{
            rows, columns, depth, a, b, c, c_stride, start, gemm.relu && k + depth == gemm.depth};
        for_each_tile(rows, columns, [&]<int Rows, int Vectors>(Index first) HWY_ATTR {
          multiply_tile<Rows, Vectors>(product, first);
        });
      }
    }
  }
}

void split_rows(const Gemm& gemm) {
  const Index grain = grain_for(gemm.columns * gemm.depth, products_per_thread);
  parallel_for(gemm.rows, grain, [&](Index begin, Index end) {
    Gemm part = gemm;
    part.rows = end - begin;
    part.a = gemm.a.block(begin, 0);
    part.c += begin * gemm.columns;
    multiply_serially(part, gemm.columns);
  });
}

void split_columns(const Gemm& gemm) {
  const Index grain = grain_for(std::max<Index>(gemm.rows, tile_rows) * panel_width * gemm.depth, products_per_thread);
  parallel_for(ceil_div(gemm.columns, panel_width), grain, [&](Index begin, Index end) {
    const Index first = begin * panel_width;
    Gemm part = gemm;
    part.columns = std::min(end * panel_width, gemm.columns) - first;
    part.b = gemm.b.block(0, first);
    part.c += first;
    if (part.bias != nullptr) part.bias += first;
    multiply_serially(part, gemm.columns);
  });
}

/// Each thread multiplies a share of the depth, and so reads only its share of both inputs. The results are then added.
void split_depth(const Gemm& gemm, Index parts) {
  const Index count = gemm.rows * gemm.columns;
  const Scratch partial(parts * count);
  parallel_parts(parts, [&](Index n) {
    const Index first = gemm.depth * n / parts;
    multiply_serially({gemm.rows, gemm.columns, gemm.depth * (n + 1) / parts - first, gemm.a.block(0, first),
                       gemm.b.block(first, 0), partial.data() + n * count, n == 0 ? gemm.bias : nullptr},
                      gemm.columns);
  });
  parallel_for(count, grain_for(parts), [&](Index begin, Index end) HWY_ATTR {
    for_each_vector(end - begin, [&](Index i, Index width) HWY_ATTR {
      Lanes sum = splat(0);
      for (Index n = 0; n < parts; ++n) sum += load(partial.data() + n * count + begin + i, width);
      store(gemm.relu ? relu(sum) : sum, gemm.c + begin + i, width);
    });
  });
}

/// Threads share out the longest of the three dimensions, which leaves the least for all of them to read.
void multiply_one(const Gemm& gemm) {
  const Index work = std::max<Index>(gemm.rows, tile_rows) * gemm.columns * gemm.depth;
  const Index depth_parts = std::min({Index{thread_count()}, work / products_per_thread, gemm.depth / block_depth});
  if (depth_parts > 1 && gemm.depth > 2 * std::max(gemm.rows, gemm.columns)) {
    split_depth(gemm, depth_parts);
  } else if (gemm.rows >= gemm.columns || gemm.columns <= panel_width) {
    split_rows(gemm);
  } else {
    split_columns(gemm);
  }
}

void multiply(const Gemm& gemm) {
  if (gemm.rows == 0 || gemm.columns == 0) return;
  // Threads share out a large batch; the items of a small one each get all threads.
  const Index work = gemm.rows * gemm.columns * gemm.depth;
  const Index grain = gemm.batch < thread_count() ? gemm.batch : grain_for(work, products_per_thread);
  parallel_for(gemm.batch, grain, [&](Index begin, Index end) {
    for (Index n = begin; n < end; ++n) {
      multiply_one({gemm.rows, gemm.columns, gemm.depth, gemm.a.item(n), gemm.b.item(n),
                    gemm.c + n * gemm.rows * gemm.columns, gemm.bias, gemm.relu});
    }
  });
}

}  // namespace
}  // namespace limbic::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace limbic::kernels {

HWY_EXPORT(multiply);
void run(OnCpu, const Gemm& gemm) { HWY_DYNAMIC_DISPATCH(multiply)(gemm); }

}  // namespace limbic::kernels
#endif
