#include "limbic/features/audio/lsp.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "limbic/features/audio/lsp.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace limbic::HWY_NAMESPACE {
namespace {

#include "limbic/kernels/cpu/lanes-inl.h"
// After the vector of floats:
#include "limbic/features/doubles-inl.h"

constexpr Index order = predictor_order;
constexpr Index half_order = order / 2;

/// R[lag] = sum_n x[n] x[n - lag], for double_count lanes.
HWY_INLINE void autocorrelate(const float* frames, Index length, Doubles (&r)[order + 1]) {
  Doubles recent[order + 1];
  for (Index lag = 0; lag <= order; ++lag) r[lag] = recent[lag] = splat_double(0);
  for (Index n = 0; n < length; ++n) {
    for (Index lag = order; lag > 0; --lag) recent[lag] = recent[lag - 1];
    recent[0] = load_widened(frames + n * lane_count);
    for (Index lag = 0; lag <= order; ++lag) r[lag] = hn::MulAdd(recent[0], recent[lag], r[lag]);
  }
}

/// Levinson's recursion. In float64, because the equations of a voiced frame are badly conditioned.
void fit_predictors(const float* frames, Index length, float* predictor) {
  for (Index lane = 0; lane < lane_count; lane += double_count) {
    Doubles r[order + 1], a[order + 1];
    autocorrelate(frames + lane, length, r);
    Doubles error = r[0];
    for (Index i = 1; i <= order; ++i) {
      Doubles residue = r[i];
      for (Index j = 1; j < i; ++j) residue = hn::MulAdd(a[j], r[i - j], residue);
      // |reflection| < 1, unless nothing is left to predict.
      const Doubles reflection = hn::IfThenElseZero(hn::Abs(residue) < error, hn::Neg(residue) / error);
      for (Index j = 1; 2 * j <= i; ++j) {
        const Doubles low = a[j], high = a[i - j];
        a[j] = hn::MulAdd(reflection, high, low);
        a[i - j] = hn::MulAdd(reflection, low, high);
      }
      a[i] = reflection;
      error = hn::MulAdd(reflection, residue, error);
    }
    for (Index j = 1; j <= order; ++j) store_narrowed(a[j], predictor + (j - 1) * lane_count + lane);
  }
}

/// The first half of a symmetric polynomial's coefficients.
struct Symmetric {
  Lanes p[half_order + 1];
};

/// (A(w) + sign w^-(order + 1) A(1 / w)) / (1 + sign / w)
HWY_INLINE Symmetric line_polynomial(const float* predictor, float sign) {
  Symmetric result;
  result.p[0] = splat(1);
  for (Index j = 1; j <= half_order; ++j) {
    const Lanes mirrored = load(predictor + (order - j) * lane_count);
    result.p[j] = load(predictor + (j - 1) * lane_count) + splat(sign) * mirrored - splat(sign) * result.p[j - 1];
  }
  return result;
}

/// Half its value on the unit circle at u = cos(angle), less a phase: p[4] / 2 + sum_j p[4 - j] T_j(u), with Chebyshev
/// polynomials T, by Clenshaw's rule.
HWY_INLINE Lanes evaluate(const Symmetric& polynomial, Lanes u) {
  Lanes current = polynomial.p[0], previous = splat(0);
  for (Index j = 1; j < half_order; ++j) {
    const Lanes next = hn::MulAdd(u + u, current, polynomial.p[j] - previous);
    previous = current;
    current = next;
  }
  return hn::MulAdd(u, current, splat(0.5F) * polynomial.p[half_order] - previous);
}

/// The next zero below u = `high`, or a value under -1 if there is none. The steps and the 11 bisections are those of
/// the IS10 definition: its deltas are small enough to show the resolution of the search.
HWY_INLINE Lanes next_zero(const Symmetric& polynomial, Lanes high, float step_factor) {
  Lanes at_high = evaluate(polynomial, high), low = high;
  auto found = hn::FirstN(floats, 0);
  for (auto searching = high >= splat(-1); !hn::AllFalse(floats, searching);) {
    const Lanes step = splat(step_factor) * (splat(1) - splat(0.9F) * high * high);
    const Lanes next = high - hn::IfThenElse(hn::Abs(at_high) < splat(0.1F), splat(0.5F) * step, step);
    const Lanes at_next = evaluate(polynomial, next);
    low = hn::IfThenElse(searching, next, low);
    found = hn::Or(found, hn::And(searching, at_next * at_high <= splat(0)));
    searching = hn::AndNot(found, hn::And(searching, next >= splat(-1)));
    high = hn::IfThenElse(searching, next, high);
    at_high = hn::IfThenElse(searching, at_next, at_high);
  }
  Lanes middle = high;
  for (int bisection = 0; bisection < 11; ++bisection) {
    middle = splat(0.5F) * (low + high);
    const auto same_sign = evaluate(polynomial, middle) * at_high > splat(0);
    high = hn::IfThenElse(same_sign, middle, high);
    low = hn::IfThenElse(same_sign, low, middle);
  }
  return hn::IfThenElse(found, hn::Max(middle, splat(-1)), splat(-2));
}

void find_line_frequencies(const float* predictor, float* angles) {
  const Symmetric polynomials[2] = {line_polynomial(predictor, 1), line_polynomial(predictor, -1)};
  auto unfinished = hn::FirstN(floats, lane_count);
  // Long steps can pass over two close zeros. Such frames are searched again with short ones.
  for (const float step_factor : {0.2F, 0.05F}) {
    Lanes u = splat(1);
    for (Index i = 0; i < order; ++i) {
      u = next_zero(polynomials[i % 2], u, step_factor);
      const Lanes angle = hn::IfThenElseZero(u >= splat(-1), hn::Acos(floats, hn::Max(u, splat(-1))));
      float* row = angles + i * lane_count;
      store(hn::IfThenElse(unfinished, angle, load(row)), row);
    }
    unfinished = u < splat(-1);
    if (hn::AllFalse(floats, unfinished)) break;
  }
}

}  // namespace
}  // namespace limbic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace limbic {

HWY_EXPORT(fit_predictors);
HWY_EXPORT(find_line_frequencies);

void fit_predictor(const float* frames, Index length, float* predictor) {
  HWY_DYNAMIC_DISPATCH(fit_predictors)(frames, length, predictor);
}

void line_spectral_frequencies(const float* predictor, float* angles) {
  HWY_DYNAMIC_DISPATCH(find_line_frequencies)(predictor, angles);
}

}  // namespace limbic
#endif
