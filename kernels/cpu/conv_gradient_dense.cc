#include <algorithm>
#include <array>
#include <utility>

#include "limbic/kernels/cpu/conv_gradient.h"
#include "limbic/kernels/cpu/patches.h"
#include "limbic/kernels/cpu/scratch.h"
#include "limbic/kernels/gemm.h"
#include "limbic/kernels/parallel.h"

// Each thread takes a few images at a time: it rebuilds dz, the gradient before pooling and ReLU, in its cache, and
// makes all three gradients from that.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "limbic/kernels/cpu/conv_gradient_dense.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace limbic::kernels::HWY_NAMESPACE {
namespace {
#include "limbic/kernels/cpu/lanes-inl.h"
#include "limbic/kernels/cpu/tile-inl.h"
#include "limbic/kernels/cpu/winners-inl.h"

/// The layout of dz: room for whole pool windows, and each group of filters padded to whole vectors. The threads' sums
/// have the same columns.
struct Padded {
  explicit Padded(const ConvShape& shape)
      : group(round_up(shape.group_filters(), lane_count)),
        pixel(shape.groups * group),
        row(std::max(shape.width.output, shape.pool_width.output * shape.pool_width.size) * pixel),
        image(std::max(shape.height.output, shape.pool_height.output * shape.pool_height.size) * row) {}
  Index group, pixel, row, image;
};

/// One image's dz, where the winner of each pool window gets dy and the others get 0. Also adds dz up into dbias.
/// An edge that lies in no window is left as it is.
void unpool(const ConvShape shape, const float* dy, const std::uint8_t* winners, float* dz, float* dbias) {
  const Padded padded(shape);
  const auto [pool_rows, rows] = shape.pool_height;
  const auto [pool_columns, columns] = shape.pool_width;
  const Index places = pool_rows * pool_columns;
  Index place_offsets[no_winner];
  for (Index place = 0; place < places; ++place) {
    place_offsets[place] = place / pool_columns * padded.row + place % pool_columns * padded.pixel;
  }
  const Index filters = shape.group_filters();
  for (Index line = 0; line < rows * shape.groups; ++line) {
    const Index group = line % shape.groups;
    const Index first = line / shape.groups * columns * shape.filters + group * filters;
    float* const windows = dz + line / shape.groups * pool_rows * padded.row + group * padded.group;
    for (Index filter = 0; filter < filters; filter += lane_count) {
      const Index count = std::min(lane_count, filters - filter);
      Lanes sum = splat(0);
      float* window = windows + filter;
      for (Index column = 0, at = first + filter; column < columns; ++column, at += shape.filters) {
        const Lanes gradient = load(dy + at, count);
        const Places winner = winners != nullptr ? load_places(winners + at, count) : hn::Zero(integers);
        sum += of_winners(gradient, winner);
        Places place = hn::Zero(integers);
        for (Index i = 0; i < places; ++i, place += hn::Set(integers, 1)) {
          store(hn::IfThenElseZero(hn::RebindMask(floats, winner == place), gradient), window + place_offsets[i]);
        }
        window += pool_columns * padded.pixel;
      }
      float* bias_sums = dbias + group * padded.group + filter;
      store(load(bias_sums) + sum, bias_sums);
    }
  }
}

/// One of the three loops (images, rows, columns) over the pixels of dz and the values of x that they met.
struct PixelLoop {
  Index count, x_step, dz_step;
};

/// Rows of dweights that met x at the same pixels of dz:  dweights[r, f] += sum over pixels of x[r] dz[f].
struct WeightRows {
  Index count;
  const float* x;          ///< at the first pixel
  const Index* x_offsets;  ///< [count]
  const float* dz;         ///< at the first pixel
  std::array<PixelLoop, 3> loops;
  float* dweights;
  Index stride;
  Prefetcher* prefetcher;
};

template <int Rows, int Vectors>
HWY_NOINLINE void add_weight_tile(const WeightRows& rows, Index first_row, Index first_column) {
  const auto [outer, middle, inner] = rows.loops;
  const Index stride = rows.stride;
  float* dweights = rows.dweights + first_row * stride + first_column;
  std::array<const float*, Rows> x;
  for (int row = 0; row < Rows; ++row) x[row] = rows.x + rows.x_offsets[first_row + row];
  Tile<Rows, Vectors> tile;
  tile.for_each([](Lanes& sum, int, Index) LIMBIC_INLINE_LAMBDA { sum = splat(0); });
  for (Index i = 0; i < outer.count; ++i) {
    for (Index j = 0; j < middle.count; ++j) {
      rows.prefetcher->step();
      tile.accumulate(x, i * outer.x_step + j * middle.x_step, inner.x_step,
                      rows.dz + first_column + i * outer.dz_step + j * middle.dz_step, inner.dz_step, inner.count);
    }
  }
  tile.for_each([&](Lanes& sum, int row, Index column) LIMBIC_INLINE_LAMBDA {
    store(load(dweights + row * stride + column) + sum, dweights + row * stride + column);
  });
}

void add_weight_rows(WeightRows rows, Index columns) {
  std::ranges::sort(rows.loops, {}, &PixelLoop::count);  // the longest loop goes innermost
  for (Index column = 0; column < columns; column += panel_width) {
    for_each_tile(rows.count, std::min(panel_width, columns - column), [&]<int Rows, int Vectors>(Index row) HWY_ATTR {
      add_weight_tile<Rows, Vectors>(rows, row, column);
    });
  }
}

/// Adds the weight gradient of a few images. Taps are taken one at a time, each over only the pixels where it lies on
/// the input, or all together if x has no padding left to skip.
void add_weight_gradient(const ConvShape& shape, Index images, const float* x, const float* dz, float* dweights,
                         bool all_taps_together, Prefetcher& prefetcher) {
  const Padded padded(shape);
  const WindowAxis& height = shape.height;
  const WindowAxis& width = shape.width;
  const Index x_row = width.input * shape.channels;
  const Scratch<Index> x_offsets(shape.patch_size());
  for (Index r = 0; r < (all_taps_together ? shape.patch_size() : shape.group_channels()); ++r) {
    const Index tap = r / shape.group_channels();
    x_offsets[r] = tap / width.size * height.dilation * x_row + tap % width.size * width.dilation * shape.channels +
                   r % shape.group_channels();
  }
  for (Index tap = 0; tap < (all_taps_together ? 1 : height.size * width.size); ++tap) {
    const Reach rows(height, tap / width.size);
    const Reach columns(width, tap % width.size);
    if (rows.count == 0 || columns.count == 0) continue;
    const Index x_first = height.source(rows.first, tap / width.size) * x_row +
                          width.source(columns.first, tap % width.size) * shape.channels;
    for (Index group = 0; group < shape.groups; ++group) {
      add_weight_rows({.count = all_taps_together ? shape.patch_size() : shape.group_channels(),
                       .x = x + x_first + group * shape.group_channels(),
                       .x_offsets = x_offsets.data(),
                       .dz = dz + rows.first * padded.row + columns.first * padded.pixel + group * padded.group,
                       .loops = {{{images, shape.input_size(), padded.image},
                                  {rows.count, height.stride * x_row, padded.row},
                                  {columns.count, width.stride * shape.channels, padded.pixel}}},
                       .dweights = dweights + tap * shape.group_channels() * padded.pixel + group * padded.group,
                       .stride = padded.pixel,
                       .prefetcher = &prefetcher},
                      padded.group);
    }
  }
}

/// With few channels one tap is too few rows for a tile. Zeros round x let all taps share one.
void add_weight_gradient_of_thin_input(const ConvShape& shape, Index images, const float* x, const float* dz,
                                       float* dweights, Prefetcher& prefetcher) {
  const ConvShape framed = with_padding_stored(shape);
  const Scratch framed_x(images * framed.input_size());
  std::fill_n(framed_x.data(), images * framed.input_size(), 0.0F);
  const Index row_size = shape.width.input * shape.channels;
  for (Index n = 0; n < images; ++n) {
    for (Index row = 0; row < shape.height.input; ++row, x += row_size) {
      const Index pixel = (row + shape.height.padding) * framed.width.input + shape.width.padding;
      std::copy_n(x, row_size, framed_x.data() + n * framed.input_size() + pixel * shape.channels);
    }
  }
  add_weight_gradient(framed, images, framed_x.data(), dz, dweights, true, prefetcher);
}

/// The weights as dx needs them: [groups, taps, filters, channels padded to whole vectors].
void transpose_weights(const ConvShape& shape, const float* weights, float* transposed) {
  const Index stride = round_up(shape.group_channels(), lane_count);
  for (Index group = 0; group < shape.groups; ++group) {
    for (Index row = 0; row < shape.patch_size(); row += shape.group_channels()) {
      const Matrix tap{weights + row * shape.filters + group * shape.group_filters(), shape.filters};
      pack(tap.transposed(), shape.group_filters(), shape.group_channels(), transposed, stride);
      transposed += shape.group_filters() * stride;
    }
  }
}

/// result [rows, filters] = the sum of the threads' padded [rows, filters], which lie `part_size` apart.
void add_parts(const ConvShape& shape, const float* sums, Index parts, Index part_size, Index rows, float* result) {
  const Index padded_filters = Padded(shape).group;
  parallel_for(rows * shape.groups, grain_for(parts * padded_filters), [&](Index begin, Index end) HWY_ATTR {
    for (Index line = begin; line < end; ++line) {
      for_each_vector(shape.group_filters(), [&](Index i, Index n) HWY_ATTR {
        Lanes sum = splat(0);
        for (Index part = 0; part < parts; ++part) sum += load(sums + part * part_size + line * padded_filters + i);
        store(sum, result + line * shape.group_filters() + i, n);
      });
    }
  });
}

void convolve_backward(const DenseConvGradient& conv) {
  const ConvShape& shape = conv.shape;
  const Padded padded(shape);

  const PatchPlan dx_plan =
      conv.dx != nullptr ? plan_input_gradient(shape, padded.group, padded.row, padded.image) : PatchPlan{};
  const Index dx_columns = dx_plan.groups * round_up(dx_plan.outputs, lane_count);
  const Scratch transposed(dx_plan.weight_rows * dx_columns);
  const Scratch no_bias(dx_columns);
  std::fill_n(no_bias.data(), dx_columns, 0.0F);
  if (conv.dx != nullptr) transpose_weights(shape, conv.weights, transposed.data());

  // A thread's sums are dweights, and dbias as one more row.
  const Index parts = gradient_parts(shape);
  const Index bias_row = shape.patch_size() * padded.pixel;
  const Index part_size = bias_row + padded.pixel;
  const Scratch sums(parts * part_size);
  const Index chunk = images_per_chunk(shape.input_size() + padded.image);

  parallel_parts(parts, [&](Index part) {
    float* dweights = sums.data() + part * part_size;
    std::fill_n(dweights, part_size, 0.0F);
    const Scratch dz(std::min(chunk, shape.batch) * padded.image);
    if (shape.rectify) std::fill_n(dz.data(), std::min(chunk, shape.batch) * padded.image, 0.0F);
    const Index end = shape.batch * (part + 1) / parts;
    for (Index first = shape.batch * part / parts; first < end; first += chunk) {
      const Index images = std::min(chunk, end - first);
      for (Index n = 0; n < images; ++n) {
        const Index at = (first + n) * shape.output_size();
        unpool(shape, conv.dy + at, shape.rectify ? conv.winners + at : nullptr, dz.data() + n * padded.image,
               dweights + bias_row);
      }
      Prefetcher prefetcher = next_chunk(conv, first, chunk, end);
      prefetcher.spread_over(images * shape.height.output * ceil_div(shape.patch_size(), tile_rows) /
                             (shape.height.output > 1 ? 2 : 1));
      const float* x = conv.x + first * shape.input_size();
      if (conv.dweights != nullptr && shape.group_channels() < 2 * tile_rows) {
        add_weight_gradient_of_thin_input(shape, images, x, dz.data(), dweights, prefetcher);
      } else if (conv.dweights != nullptr) {
        add_weight_gradient(shape, images, x, dz.data(), dweights, false, prefetcher);
      }
      if (conv.dx != nullptr) {
        run(OnCpu{}, PatchProduct{dx_plan, images, dz.data(), transposed.data(), no_bias.data(),
                                  conv.dx + first * shape.input_size()});
      }
    }
  });
  if (conv.dweights != nullptr) add_parts(shape, sums.data(), parts, part_size, shape.patch_size(), conv.dweights);
  if (conv.dbias != nullptr) add_parts(shape, sums.data() + bias_row, parts, part_size, 1, conv.dbias);
}

}  // namespace
}  // namespace limbic::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace limbic::kernels {

HWY_EXPORT(convolve_backward);
void run(OnCpu, const DenseConvGradient& conv) { HWY_DYNAMIC_DISPATCH(convolve_backward)(conv); }

}  // namespace limbic::kernels
#endif
