#include "limbic/kernels/cpu/conv_depthwise.h"

#include <algorithm>
#include <limits>
#include <span>

#include "limbic/kernels/cpu/conv_gradient.h"
#include "limbic/kernels/cpu/scratch.h"
#include "limbic/kernels/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "limbic/kernels/cpu/conv_depthwise.cc"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace limbic::kernels::HWY_NAMESPACE {
namespace {
#include "limbic/kernels/cpu/lanes-inl.h"
#include "limbic/kernels/cpu/math-inl.h"
#include "limbic/kernels/cpu/winners-inl.h"

/// The offsets of the channels that one tap multiplies.
struct Tap {
  Index x, weights;
};

/// Calls visit(offset in y, place, taps) for each place of each pool window in rows [begin, end) of y, counted through
/// the batch.
template <class Visit>
HWY_INLINE void for_each_place(const ConvShape shape, Index begin, Index end, const Visit& visit) {
  const Scratch<Tap> taps(shape.height.size * shape.width.size);
  const auto [pool_rows, rows] = shape.pool_height;
  const auto [pool_columns, columns] = shape.pool_width;
  for (Index line = begin; line < end; ++line) {
    const Index image = line / rows * shape.input_size();
    const Index top = line % rows * pool_rows;
    for (Index i = 0; i < std::min(pool_rows, shape.height.output - top); ++i) {
      for (Index column = 0; column < columns; ++column) {
        for (Index j = 0; j < std::min(pool_columns, shape.width.output - column * pool_columns); ++j) {
          Tap* next = taps.data();
          for_each_tap(shape.height, shape.width, top + i, column * pool_columns + j, [&](Index tap, Index pixel) {
            *next++ = {image + pixel * shape.channels, tap * shape.channels};
          });
          visit((line * columns + column) * shape.channels, i * pool_columns + j,
                std::span<const Tap>(taps.data(), next));
        }
      }
    }
  }
}

/// With ReLU, y holds the largest value so far, and starts from 0 with no winner.
void convolve(const DepthwiseConv& conv) {
  const ConvShape& shape = conv.shape;
  const auto sum_place = [conv](Index at, Index place, std::span<const Tap> taps) LIMBIC_INLINE_LAMBDA {
    for_each_vector(conv.shape.channels, [&](Index c, Index n) LIMBIC_INLINE_LAMBDA {
      Lanes z = conv.bias != nullptr ? load(conv.bias + c, n) : splat(0);
      for (const Tap& tap : taps)
        z = hn::MulAdd(load(conv.x + tap.x + c, n), load(conv.weights + tap.weights + c, n), z);
      if (!conv.shape.rectify) return store(z, conv.y + at + c, n);
      const Lanes best = place == 0 ? splat(0) : load(conv.y + at + c, n);
      store(maximum(best, z), conv.y + at + c, n);
      if (conv.winners == nullptr) return;
      const Places winner = place == 0 ? hn::Set(integers, no_winner) : load_places(conv.winners + at + c, n);
      store_places(hn::IfThenElse(hn::RebindMask(integers, z > best), hn::Set(integers, place), winner),
                   conv.winners + at + c, n);
    });
  };
  const Index row_cost = shape.width.output * shape.channels * shape.patch_size();
  parallel_for(shape.batch * shape.pool_height.output, grain_for(row_cost),
               [&](Index begin, Index end) HWY_ATTR { for_each_place(shape, begin, end, sum_place); });
}

void convolve_backward(const DepthwiseConvGradient& conv) {
  const ConvShape& shape = conv.shape;
  const Index parts = gradient_parts(shape);
  // A thread's sums are dweights, and dbias as one more row.
  const Index bias_row = shape.patch_size() * shape.channels;
  const Index part_size = round_up(bias_row + shape.channels, 16);
  const Scratch all_sums(parts * part_size);
  parallel_parts(parts, [&](Index part) HWY_ATTR {
    float* sums = all_sums.data() + part * part_size;
    std::fill_n(sums, part_size, 0.0F);
    const auto spread_place = [conv, sums, bias_row](Index at, Index place,
                                                     std::span<const Tap> taps) LIMBIC_INLINE_LAMBDA {
      for_each_vector(conv.shape.channels, [&](Index c, Index n) LIMBIC_INLINE_LAMBDA {
        Lanes dz = load(conv.dy + at + c, n);
        if (conv.shape.rectify) {
          const auto won = load_places(conv.winners + at + c, n) == hn::Set(integers, place);
          dz = hn::IfThenElseZero(hn::RebindMask(floats, won), dz);
        }
        const auto add = [&](float* to, Lanes factor)
                             LIMBIC_INLINE_LAMBDA { store(hn::MulAdd(dz, factor, load(to + c, n)), to + c, n); };
        add(sums + bias_row, splat(1));
        for (const Tap& tap : taps) {
          if (conv.dweights != nullptr) add(sums + tap.weights, load(conv.x + tap.x + c, n));
          if (conv.dx != nullptr) add(conv.dx + tap.x, load(conv.weights + tap.weights + c, n));
        }
      });
    };
    for (Index n = shape.batch * part / parts; n < shape.batch * (part + 1) / parts; ++n) {
      if (conv.dx != nullptr) std::fill_n(conv.dx + n * shape.input_size(), shape.input_size(), 0.0F);
      for_each_place(shape, n * shape.pool_height.output, (n + 1) * shape.pool_height.output, spread_place);
    }
  });
  for (Index i = part_size; i < parts * part_size; ++i) all_sums[i % part_size] += all_sums[i];
  if (conv.dweights != nullptr) std::copy_n(all_sums.data(), bias_row, conv.dweights);
  if (conv.dbias != nullptr) std::copy_n(all_sums.data() + bias_row, shape.channels, conv.dbias);
}

}  // namespace
}  // namespace limbic::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace limbic::kernels {

HWY_EXPORT(convolve);
void run(OnCpu, const DepthwiseConv& conv) { HWY_DYNAMIC_DISPATCH(convolve)(conv); }

HWY_EXPORT(convolve_backward);
void run(OnCpu, const DepthwiseConvGradient& conv) { HWY_DYNAMIC_DISPATCH(convolve_backward)(conv); }

}  // namespace limbic::kernels
#endif
