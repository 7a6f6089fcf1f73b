#include "limbic/kernels/standardize.h"

#include <algorithm>
#include <cmath>

#include "limbic/kernels/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "limbic/kernels/cpu/standardize.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

// A row is read three times, but only once from memory: after that it is in the cache.

HWY_BEFORE_NAMESPACE();
namespace limbic::kernels::HWY_NAMESPACE {
namespace {
#include "limbic/kernels/cpu/lanes-inl.h"

/// As load() of floats.
HWY_INLINE Lanes load(const std::uint8_t* from, Index count) {
  std::uint8_t padded[lane_count] = {};
  if (count < lane_count) std::copy_n(from, count, padded);
  const auto bytes = hn::LoadU(hn::Rebind<std::uint8_t, decltype(floats)>(), count < lane_count ? padded : from);
  return hn::ConvertTo(floats, hn::PromoteTo(hn::RebindToSigned<decltype(floats)>(), bytes));
}

struct Means {
  double of_a, of_ab;
};

/// The means of a and a b over a row, where a(i, n) and b(i, n) give n values from position i on. Short pieces are
/// summed in float32 and their sums in float64, so a long row is as exact as a short one.
template <class A, class B>
HWY_INLINE Means means(Index length, const A& a, const B& b) {
  constexpr Index piece = 32 * lane_count;
  Means sums{};
  for (Index first = 0; first < length; first += piece) {
    Lanes sum = splat(0);
    Lanes products = splat(0);
    for_each_vector(std::min(piece, length - first), [&](Index i, Index n) LIMBIC_INLINE_LAMBDA {
      const Lanes term = n < lane_count ? hn::IfThenElseZero(hn::FirstN(floats, n), a(first + i, n)) : a(first + i, n);
      sum += term;
      products = hn::MulAdd(term, b(first + i, n), products);
    });
    sums.of_a += sum_of_lanes(sum);
    sums.of_ab += sum_of_lanes(products);
  }
  return {sums.of_a / length, sums.of_ab / length};
}

/// Returns the scale. Squares are taken round a first estimate of the mean, since those of large values would cancel.
template <class T>
float standardize_row(const T* x, Index length, double epsilon, float* y) {
  const auto value = [=](Index i, Index n) LIMBIC_INLINE_LAMBDA { return load(x + i, n); };
  const float center = means(length, value, value).of_a;
  const auto centered = [=](Index i, Index n) LIMBIC_INLINE_LAMBDA { return value(i, n) - splat(center); };
  const Means rest = means(length, centered, centered);
  const float offset = rest.of_a;
  const float scale = 1 / std::sqrt(std::max(rest.of_ab - rest.of_a * rest.of_a, 0.0) + epsilon);
  for_each_vector(length, [=](Index i, Index n) LIMBIC_INLINE_LAMBDA {
    store((centered(i, n) - splat(offset)) * splat(scale), y + i, n);
  });
  return scale;
}

void standardize_rows(const Standardize& k) {
  parallel_for(k.rows, grain_for(k.length), [&](Index begin, Index end) HWY_ATTR {
    for (Index row = begin; row < end; ++row) {
      const Index at = row * k.length;
      k.scale[row] = k.type == DType::uint8
                         ? standardize_row(static_cast<const std::uint8_t*>(k.x) + at, k.length, k.epsilon, k.y + at)
                         : standardize_row(static_cast<const float*>(k.x) + at, k.length, k.epsilon, k.y + at);
    }
  });
}

void standardize_rows_gradient(const StandardizeGradient& k) {
  parallel_for(k.rows, grain_for(k.length), [&](Index begin, Index end) HWY_ATTR {
    for (Index row = begin; row < end; ++row) {
      const Index at = row * k.length;
      const auto dy = [from = k.dy + at](Index i, Index n) LIMBIC_INLINE_LAMBDA { return load(from + i, n); };
      const auto y = [from = k.y + at](Index i, Index n) LIMBIC_INLINE_LAMBDA { return load(from + i, n); };
      const Means mean = means(k.length, dy, y);
      for_each_vector(k.length, [=, scale = k.scale[row], dx = k.dx + at](Index i, Index n) LIMBIC_INLINE_LAMBDA {
        store(splat(scale) * (dy(i, n) - splat(mean.of_a) - y(i, n) * splat(mean.of_ab)), dx + i, n);
      });
    }
  });
}

}  // namespace
}  // namespace limbic::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace limbic::kernels {

HWY_EXPORT(standardize_rows);
void run(OnCpu, const Standardize& standardize) { HWY_DYNAMIC_DISPATCH(standardize_rows)(standardize); }

HWY_EXPORT(standardize_rows_gradient);
void run(OnCpu, const StandardizeGradient& standardize) {
  HWY_DYNAMIC_DISPATCH(standardize_rows_gradient)(standardize);
}

}  // namespace limbic::kernels
#endif
