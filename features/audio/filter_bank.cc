#include "limbic/features/audio/filter_bank.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "limbic/features/audio/filter_bank.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace limbic::HWY_NAMESPACE {
namespace {

#include "limbic/kernels/cpu/lanes-inl.h"

void apply_filters(const std::vector<FilterBank::Filter>& filters, const float* in, float* out) {
  for (const FilterBank::Filter& filter : filters) {
    const float* row = in + filter.first * lane_count;
    Lanes sum = splat(0);
    for (const float weight : filter.weights) {
      sum = hn::MulAdd(splat(weight), load(row), sum);
      row += lane_count;
    }
    store(sum, out);
    out += lane_count;
  }
}

void take_logs(float* block, Index rows, float floor) {
  for (float* row = block; row < block + rows * lane_count; row += lane_count) {
    store(hn::Log(floats, hn::Max(load(row), splat(floor))), row);
  }
}

}  // namespace
}  // namespace limbic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace limbic {

HWY_EXPORT(apply_filters);
HWY_EXPORT(take_logs);

FilterBank::FilterBank(Index outputs, Index inputs, FunctionRef<double(Index, Index)> weight) : filters_(outputs) {
  for (Index output = 0; output < outputs; ++output) {
    Filter& filter = filters_[output];
    for (Index input = 0; input < inputs; ++input) {
      const auto value = static_cast<float>(weight(output, input));
      if (value == 0) continue;
      if (filter.weights.empty()) filter.first = input;
      filter.weights.resize(input - filter.first);
      filter.weights.push_back(value);
    }
  }
}

void FilterBank::apply(const float* in, float* out) const { HWY_DYNAMIC_DISPATCH(apply_filters)(filters_, in, out); }

void FilterBank::apply_log(const float* in, float floor, float* out) const {
  apply(in, out);
  HWY_DYNAMIC_DISPATCH(take_logs)(out, outputs(), floor);
}

}  // namespace limbic
#endif
