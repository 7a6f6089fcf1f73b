#include "limbic/features/audio/period.h"

#include <algorithm>

#include "limbic/kernels/cpu/scratch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "limbic/features/audio/period.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace limbic::HWY_NAMESPACE {
namespace {

#include "limbic/kernels/cpu/lanes-inl.h"
// After the vector of floats:
#include "limbic/features/doubles-inl.h"

// All in float64: jitter.cc decides by the bits of a correlation that lie beyond float32.

/// sum_{n < L} x[n] x[n + L], with L = length, length + 1, ... in the lanes.
HWY_INLINE Doubles cycle_products(const double* x, Index length) {
  constexpr Index chains = 8;  // independent sums, to hide the latency of each
  Doubles sums[chains];
  for (Doubles& sum : sums) sum = splat_double(0);
  Index n = 0;
  for (; n + chains <= length; n += chains) {
    for (Index i = 0; i < chains; ++i) sums[i] = hn::MulAdd(splat_double(x[n + i]), load(x + length + n + i), sums[i]);
  }
  // The last terms belong to the longer lanes only.
  const Doubles lengths = hn::Iota(doubles, 0) + splat_double(length - n);
  for (Index i = 0; i < chains + double_count - 2; ++i) {
    const Doubles sample = hn::IfThenElseZero(splat_double(i) < lengths, splat_double(x[n + i]));
    sums[i % chains] = hn::MulAdd(sample, load(x + length + n + i), sums[i % chains]);
  }
  return ((sums[0] + sums[1]) + (sums[2] + sums[3])) + ((sums[4] + sums[5]) + (sums[6] + sums[7]));
}

struct Sums {
  double values = 0, squares = 0;
};

HWY_INLINE Sums sums_of(const double* x, Index count) {
  Doubles values = splat_double(0), squares = splat_double(0);
  for (Index i = 0; i < count; i += double_count) {
    const Doubles sample = hn::IfThenElseZero(hn::FirstN(doubles, std::min(count - i, double_count)), load(x + i));
    values += sample;
    squares = hn::MulAdd(sample, sample, squares);
  }
  return {hn::GetLane(hn::SumOfLanes(doubles, values)), hn::GetLane(hn::SumOfLanes(doubles, squares))};
}

/// correlations[j] for L = shortest + j and j < count, a multiple of double_count. It is 0 if a cycle is constant.
void correlate_cycles(const double* x, Index shortest, Index count, double* correlations) {
  // Running sums over the first cycle and over both.
  const Scratch<double> scratch(4 * count);
  double* first_values = scratch.data();
  double* first_squares = first_values + count;
  double* both_values = first_squares + count;
  double* both_squares = both_values + count;
  Sums first = sums_of(x, shortest), both = sums_of(x, 2 * shortest);
  for (Index j = 0; j < count; ++j) {
    first_values[j] = first.values;
    first_squares[j] = first.squares;
    both_values[j] = both.values;
    both_squares[j] = both.squares;
    const Index length = shortest + j;
    const double a = x[length], b = x[2 * length], c = x[2 * length + 1];
    first = {first.values + a, first.squares + a * a};
    both = {both.values + (b + c), both.squares + (b * b + c * c)};
  }
  for (Index j = 0; j < count; j += double_count) {
    const Doubles n = hn::Iota(doubles, 0) + splat_double(shortest + j);
    const Doubles sum = load(first_values + j), next_sum = load(both_values + j) - sum;
    const Doubles squares = load(first_squares + j), next_squares = load(both_squares + j) - squares;
    // n^2 times the variances and the covariance.
    const Doubles spread = n * squares - sum * sum, next_spread = n * next_squares - next_sum * next_sum;
    const Doubles covariance = n * cycle_products(x, shortest + j) - sum * next_sum;
    const Doubles rounding = splat_double(1e-13) * n * (squares + next_squares);
    const auto both_vary = hn::Min(spread, next_spread) > rounding;
    store(hn::IfThenElseZero(both_vary, covariance / hn::Sqrt(spread * next_spread)), correlations + j);
  }
}

HWY_INLINE double peak_to_peak(const double* x, Index count) {
  Doubles low = splat_double(x[0]), high = low;
  for (Index i = 0; i < count; i += double_count) {
    const auto inside = hn::FirstN(doubles, std::min(count - i, double_count));
    const Doubles sample = hn::IfThenElse(inside, load(x + i), splat_double(x[0]));
    low = hn::Min(low, sample);
    high = hn::Max(high, sample);
  }
  return hn::GetLane(hn::MaxOfLanes(doubles, high) - hn::MinOfLanes(doubles, low));
}

std::optional<Period> find_period(const float* samples, Index shortest, Index longest) {
  const Index count = longest - shortest, padded_count = round_up(count, double_count);
  const Index padded_size = round_up(2 * (shortest + padded_count) + 8, double_count);
  const Scratch<double> scratch(padded_size + padded_count);
  double* x = scratch.data();
  double* correlations = x + padded_size;
  std::copy_n(samples, 2 * longest, x);
  std::fill(x + 2 * longest, x + padded_size, 0.0);
  correlate_cycles(x, shortest, padded_count, correlations);

  Index best = 0;
  for (Index j = 1; j < count - 1; ++j) {
    const bool is_peak = correlations[j] > std::max(correlations[j - 1], correlations[j + 1]);
    if (is_peak && (best == 0 || correlations[j] > correlations[best])) best = j;
  }
  if (best == 0) return std::nullopt;

  // The vertex of the parabola through the peak and its neighbours.
  const double a = correlations[best - 1], b = correlations[best], c = correlations[best + 1];
  const double offset = 0.5 * (a - c) / ((a - b) + (c - b));
  const Index length = shortest + best;
  return Period{.samples = length,
                .length = length + offset,
                .quality = b - 0.25 * (a - c) * offset,
                .amplitude = peak_to_peak(x + 1, length - 2),
                .next_amplitude = peak_to_peak(x + length + 1, length - 2)};
}

}  // namespace
}  // namespace limbic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace limbic {

HWY_EXPORT(find_period);

std::optional<Period> measure_period(const float* x, Index shortest, Index longest) {
  return HWY_DYNAMIC_DISPATCH(find_period)(x, shortest, longest);
}

}  // namespace limbic
#endif
