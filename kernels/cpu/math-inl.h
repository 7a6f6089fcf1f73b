// What the shared equations need from the CPU, for SIMD vectors. Included after lanes-inl.h, in a file that includes
// <limits> and <hwy/contrib/math/math-inl.h>.

#undef LIMBIC_LANES
#define LIMBIC_LANES HWY_ATTR

using Condition = hn::Mask<hn::ScalableTag<float>>;

HWY_INLINE Lanes select(Condition condition, Lanes yes, Lanes no) { return hn::IfThenElse(condition, yes, no); }
HWY_INLINE Condition is_nan(Lanes x) { return hn::IsNaN(x); }
HWY_INLINE Lanes abs(Lanes x) { return hn::Abs(x); }
HWY_INLINE Lanes floor(Lanes x) { return hn::Floor(x); }
HWY_INLINE Lanes sqrt(Lanes x) { return hn::Sqrt(x); }

// Highway's exp and log hold for ordinary arguments only; these add overflow, 0, infinity and NaN.

HWY_INLINE Lanes exp(Lanes x) {
  const Lanes bounded = hn::Min(hn::Max(x, splat(-104)), splat(89));  // float32 holds neither e^-104 nor e^89
  return select(is_nan(x), x, hn::Exp(floats, bounded));
}

HWY_INLINE Lanes log(Lanes x) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const Lanes of_positive = select(x < splat(infinity), hn::Log(floats, x), x);
  return select(x > splat(0), of_positive, select(x == splat(0), splat(-infinity), hn::NaN(floats)));
}

/// e^x - 1. Near 0 the subtraction would cancel, so the series takes over.
HWY_INLINE Lanes expm1(Lanes x) {
  Lanes series = splat(1.0F / 720);
  for (const float term : {1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F}) series = hn::MulAdd(series, x, splat(term));
  return select(abs(x) < splat(0.25F), series * x, exp(x) - splat(1));
}

/// tanh |x| = -m / (2 + m), with m = e^(-2|x|) - 1
HWY_INLINE Lanes tanh(Lanes x) {
  const Lanes m = expm1(splat(-2) * abs(x));
  return hn::CopySign(m / (splat(2) + m), x);
}

#include "limbic/kernels/activations-inl.h"
