#include "limbic/kernels/pool.h"

#include <algorithm>
#include <limits>
#include <span>

#include "limbic/kernels/cpu/scratch.h"
#include "limbic/kernels/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "limbic/kernels/cpu/pool.cc"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace limbic::kernels::HWY_NAMESPACE {
namespace {
#include "limbic/kernels/cpu/lanes-inl.h"
#include "limbic/kernels/cpu/math-inl.h"

/// Calls visit(output, inputs) for each window in rows [begin, end) of y, counted through the batch. `output` and
/// `inputs` are the offsets of the window's pixel in y and of its pixels in x.
template <class Visit>
HWY_INLINE void for_each_window(const PoolShape& shape, Index begin, Index end, const Visit& visit) {
  const Scratch<Index> inputs(shape.height.size * shape.width.size);
  for (Index row = begin; row < end; ++row) {
    const Index first_pixel = row / shape.height.output * shape.height.input * shape.width.input;
    const Index row_in_image = row % shape.height.output;
    for (Index column = 0; column < shape.width.output; ++column) {
      std::size_t taps = 0;
      for_each_tap(shape.height, shape.width, row_in_image, column,
                   [&](Index, Index pixel) { inputs[taps++] = (first_pixel + pixel) * shape.channels; });
      visit((row * shape.width.output + column) * shape.channels, std::span(inputs.data(), taps));
    }
  }
}

void pool_forward(const Pool& pool) {
  const PoolShape& shape = pool.shape;
  const auto pool_window = [pool](Index output, std::span<const Index> inputs) HWY_ATTR {
    for_each_vector(pool.shape.channels, [&](Index c, Index n) HWY_ATTR {
      Lanes y = load(pool.x + inputs[0] + c, n);
      if (pool.shape.pooling == Pooling::max) {
        for (const Index input : inputs.subspan(1)) y = maximum(y, load(pool.x + input + c, n));
      } else {
        for (const Index input : inputs.subspan(1)) y += load(pool.x + input + c, n);
        y = y / splat(inputs.size());
      }
      store(y, pool.y + output + c, n);
    });
  };
  const Index row_cost = shape.width.output * shape.channels * shape.height.size * shape.width.size;
  parallel_for(shape.batch * shape.height.output, grain_for(row_cost),
               [&](Index begin, Index end) HWY_ATTR { for_each_window(shape, begin, end, pool_window); });
}

void pool_backward(const PoolGradient& pool) {
  const PoolShape& shape = pool.shape;
  const auto spread_window = [pool](Index output, std::span<const Index> inputs) HWY_ATTR {
    for_each_vector(pool.shape.channels, [&](Index c, Index n) HWY_ATTR {
      const auto add_to_dx = [&](Index input, Lanes term)
                                 HWY_ATTR { store(load(pool.dx + input + c, n) + term, pool.dx + input + c, n); };
      Lanes dy = load(pool.dy + output + c, n);
      if (pool.shape.pooling == Pooling::average) {
        for (const Index input : inputs) add_to_dx(input, dy / splat(inputs.size()));
        return;
      }
      const Lanes y = load(pool.y + output + c, n);
      for (const Index input : inputs) {
        const Condition is_maximum = load(pool.x + input + c, n) == y;
        add_to_dx(input, select(is_maximum, dy, splat(0)));
        dy = select(is_maximum, splat(0), dy);  // a later tie gets nothing
      }
    });
  };
  // Windows may overlap, so an image belongs to one thread.
  const Index image = shape.height.input * shape.width.input * shape.channels;
  parallel_for(shape.batch, grain_for(image), [&](Index begin, Index end) HWY_ATTR {
    for (Index n = begin; n < end; ++n) {
      std::fill_n(pool.dx + n * image, image, 0.0F);
      for_each_window(shape, n * shape.height.output, (n + 1) * shape.height.output, spread_window);
    }
  });
}

}  // namespace
}  // namespace limbic::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace limbic::kernels {

HWY_EXPORT(pool_forward);
void run(OnCpu, const Pool& pool) { HWY_DYNAMIC_DISPATCH(pool_forward)(pool); }

HWY_EXPORT(pool_backward);
void run(OnCpu, const PoolGradient& pool) { HWY_DYNAMIC_DISPATCH(pool_backward)(pool); }

}  // namespace limbic::kernels
#endif
