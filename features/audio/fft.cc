#include "limbic/features/audio/fft.h"

#include <cmath>
#include <numbers>
#include <span>

#include "limbic/kernels/cpu/scratch.h"
#include "limbic/kernels/error.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "limbic/features/audio/fft.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace limbic::HWY_NAMESPACE {
namespace {

#include "limbic/kernels/cpu/lanes-inl.h"
// After the vector of floats:
#include "limbic/features/audio/butterflies-inl.h"

/// Calls output(k, X[k]) for each bin.
template <class Output>
HWY_INLINE void real_fft(const FftPlan& plan, float* frames, const Output& output) {
  const Index* positions = plan.positions.data();
  if (plan.size % 2 == 1) {
    const Scratch<> points(plan.size * complex_stride);
    for (Index n = 0; n < plan.size; ++n) store_complex({load(frames + n * lane_count), splat(0)}, points.data(), n);
    complex_fft(plan, points.data(), plan.size, plan.radices);
    for (Index k = 0; 2 * k < plan.size; ++k) output(k, load_complex(points.data(), positions[k]));
    return;
  }
  // Pairs of samples are read as complex points, Z = FFT(x[2n] + i x[2n+1]). The even samples then have the spectrum
  // E = (Z[k] + conj Z[-k]) / 2, the odd ones O = (Z[k] - conj Z[-k]) / 2i, and X[k] = E + exp(-2 pi i k / size) O.
  const Index half = plan.size / 2;
  complex_fft(plan, frames, half, plan.radices);
  const FftPlan::Root* roots = plan.roots.data();
  const Lanes one_half = splat(0.5F);
  for (Index k = 0; 2 * k <= half; ++k) {
    const Complex a = load_complex(frames, positions[k]), b = load_complex(frames, positions[k == 0 ? 0 : half - k]);
    const Complex even = {one_half * (a.re + b.re), one_half * (a.im - b.im)};
    const Complex odd = Complex{one_half * (a.im + b.im), one_half * (b.re - a.re)} * roots[k];
    output(k, even + odd);
    output(half - k, Complex{even.re - odd.re, odd.im - even.im});
  }
}

HWY_INLINE Lanes power_of(Complex z) { return hn::MulAdd(z.re, z.re, z.im * z.im); }

void forward_fft(const FftPlan& plan, float* frames, float* spectrum) {
  real_fft(plan, frames, [=](Index k, Complex bin) HWY_ATTR { store_complex(bin, spectrum, k); });
}

void forward_fft_power(const FftPlan& plan, float* frames, float* power) {
  real_fft(plan, frames, [=](Index k, Complex bin) HWY_ATTR { store(power_of(bin), power + k * lane_count); });
}

/// Re + Im of a spectrum is the Hartley transform, which is real and its own inverse.
void unfold_hartley(const float* spectrum, Index size, float* out) {
  for (Index k = 0; 2 * k <= size; ++k) {
    const Complex bin = load_complex(spectrum, k);
    if (k == 0 || 2 * k == size) {
      store(bin.re, out + k * lane_count);
    } else {
      store(bin.re + bin.im, out + k * lane_count);
      store(bin.re - bin.im, out + (size - k) * lane_count);
    }
  }
}

void inverse_fft(const FftPlan& plan, float* spectrum, float* frames) {
  unfold_hartley(spectrum, plan.size, frames);
  forward_fft(plan, frames, spectrum);
  unfold_hartley(spectrum, plan.size, frames);
}

void square_bins(const float* spectrum, Index bins, float* power) {
  for (Index k = 0; k < bins; ++k) store(power_of(load_complex(spectrum, k)), power + k * lane_count);
}

}  // namespace
}  // namespace limbic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace limbic {

HWY_EXPORT(forward_fft);
HWY_EXPORT(forward_fft_power);
HWY_EXPORT(inverse_fft);
HWY_EXPORT(square_bins);

RealFft::RealFft(Index size) : plan_{.size = size} {
  if (size < 1) throw Error("RealFft: the size must be positive, not {}", size);
  const Index points = size % 2 == 0 ? size / 2 : size;
  Index rest = points;
  for (const Index radix : {8, 4, 2}) {
    for (; rest % radix == 0; rest /= radix) plan_.radices.push_back(radix);
  }
  for (Index radix = 3; rest > 1; radix += 2) {
    for (; rest % radix == 0; rest /= radix) plan_.radices.push_back(radix);
  }

  // A pass sends bin k to piece k mod radix, so its position is k with the digits reversed.
  for (Index k = 0; k < points; ++k) {
    Index position = 0, digits = k;
    for (const Index radix : plan_.radices) {
      position = position * radix + digits % radix;
      digits /= radix;
    }
    plan_.positions.push_back(position);
  }
  for (Index n = 0; n < size; ++n) {
    const double angle = -2 * std::numbers::pi * n / size;
    plan_.roots.push_back({static_cast<float>(std::cos(angle)), static_cast<float>(std::sin(angle))});
  }
}

void RealFft::forward(float* frames, float* spectrum) const {
  HWY_DYNAMIC_DISPATCH(forward_fft)(plan_, frames, spectrum);
}

void RealFft::forward_power(float* frames, float* power) const {
  HWY_DYNAMIC_DISPATCH(forward_fft_power)(plan_, frames, power);
}

void RealFft::inverse(float* spectrum, float* frames) const {
  HWY_DYNAMIC_DISPATCH(inverse_fft)(plan_, spectrum, frames);
}

void power_spectrum(const float* spectrum, Index bins, float* power) {
  HWY_DYNAMIC_DISPATCH(square_bins)(spectrum, bins, power);
}

}  // namespace limbic
#endif
