#include "limbic/features/audio/contours.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "limbic/features/audio/contours.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace limbic::HWY_NAMESPACE {
namespace {

#include "limbic/kernels/cpu/lanes-inl.h"

HWY_INLINE const float* held_row(const Columns<const float>& y, Index t) {
  return y.row(std::clamp<Index>(t, 0, y.rows - 1));
}

template <bool skip_zeros>
HWY_INLINE void average_three(Columns<const float> y, Columns<float> out) {
  for (Index t = 0; t < out.rows; ++t) {
    for_each_vector(y.columns, [&](Index i, Index n) HWY_ATTR {
      const auto at = [&](Index offset) HWY_ATTR { return load(held_row(y, t + offset) + i, n); };
      const auto one_if_set = [](Lanes value) HWY_ATTR { return hn::IfThenZeroElse(value == splat(0), splat(1)); };
      // The order of this sum is IS10's. Its last bit decides whether a delta over repeated values is exactly 0.
      const Lanes sum = at(0) + at(-1) + at(1);
      const Lanes count = skip_zeros ? splat(1) + one_if_set(at(-1)) + one_if_set(at(1)) : splat(3);
      store(skip_zeros ? hn::IfThenZeroElse(at(0) == splat(0), sum / count) : sum / count, out.row(t) + i, n);
    });
  }
}

void average_all(Columns<const float> y, Columns<float> out) { average_three<false>(y, out); }
void average_nonzero(Columns<const float> y, Columns<float> out) { average_three<true>(y, out); }

void deltas_of_all(Columns<const float> y, Columns<float> out) {
  for (Index t = 0; t < out.rows; ++t) {
    for_each_vector(y.columns, [&](Index i, Index n) HWY_ATTR {
      const auto at = [&](Index offset) HWY_ATTR { return load(held_row(y, t + offset) + i, n); };
      store(((at(1) - at(-1)) + splat(2) * (at(2) - at(-2))) / splat(10), out.row(t) + i, n);
    });
  }
}

}  // namespace
}  // namespace limbic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace limbic {

HWY_EXPORT(average_all);
HWY_EXPORT(average_nonzero);
HWY_EXPORT(deltas_of_all);

void moving_average(Columns<const float> y, Columns<float> out) { HWY_DYNAMIC_DISPATCH(average_all)(y, out); }

void deltas(Columns<const float> y, Columns<float> out) { HWY_DYNAMIC_DISPATCH(deltas_of_all)(y, out); }

void moving_average_of_nonzero(Columns<const float> y, Columns<float> out) {
  HWY_DYNAMIC_DISPATCH(average_nonzero)(y, out);
}

void deltas_of_nonzero(Columns<const float> y, Columns<float> out) {
  Index divisor = 10;
  for (Index t = 0; t < out.rows; ++t) {
    for (Index column = 0; column < y.columns; ++column) {
      float sum = 0;
      for (const Index i : {1, 2}) {
        const float before = y.row(std::clamp<Index>(t - i, 0, y.rows - 1))[column];
        const float after = y.row(std::min(t + i, y.rows - 1))[column];
        if (before == 0 || after == 0) continue;
        sum += i * (after - before);
        divisor += i * i;
      }
      out.row(t)[column] = sum / divisor;
    }
  }
}

}  // namespace limbic
#endif
