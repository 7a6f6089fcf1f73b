#include "limbic/kernels/softmax.h"

#include <cmath>
#include <limits>

#include "limbic/kernels/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "limbic/kernels/cpu/softmax.cc"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace limbic::kernels::HWY_NAMESPACE {
namespace {
#include "limbic/kernels/cpu/lanes-inl.h"
#include "limbic/kernels/cpu/math-inl.h"

void log_softmax_row(const float* x, Index length, float* y) {
  // The lanes past the row's end hold -infinity, which adds nothing to the maximum or to the sum.
  const auto load_padded = [&](Index i, Index n) HWY_ATTR {
    return select(hn::FirstN(floats, n), load(x + i, n), splat(-std::numeric_limits<float>::infinity()));
  };
  Lanes largest = splat(x[0]);
  for_each_vector(length, [&](Index i, Index n) HWY_ATTR { largest = hn::Max(largest, load_padded(i, n)); });
  largest = hn::MaxOfLanes(floats, largest);
  Lanes sum = splat(0);
  for_each_vector(length, [&](Index i, Index n) HWY_ATTR { sum += exp(load_padded(i, n) - largest); });
  const Lanes log_sum = splat(std::log(sum_of_lanes(sum)));
  for_each_vector(length, [&](Index i, Index n) HWY_ATTR { store(load(x + i, n) - largest - log_sum, y + i, n); });
}

void log_softmax(const LogSoftmax& softmax) {
  parallel_for(softmax.rows, grain_for(4 * softmax.length), [&](Index begin, Index end) {
    for (Index row = begin; row < end; ++row) {
      log_softmax_row(softmax.x + row * softmax.length, softmax.length, softmax.y + row * softmax.length);
    }
  });
}

}  // namespace
}  // namespace limbic::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace limbic::kernels {

HWY_EXPORT(log_softmax);
void run(OnCpu, const LogSoftmax& softmax) { HWY_DYNAMIC_DISPATCH(log_softmax)(softmax); }

}  // namespace limbic::kernels
#endif
