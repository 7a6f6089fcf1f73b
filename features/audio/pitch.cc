#include "limbic/features/audio/pitch.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "limbic/features/audio/fft.h"
#include "limbic/features/audio/spline.h"
#include "limbic/kernels/cpu/scratch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "limbic/features/audio/pitch.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace limbic::HWY_NAMESPACE {
namespace {

#include "limbic/kernels/cpu/lanes-inl.h"

constexpr Index fft_size = 1024;
constexpr Index bins = fft_size / 2 + 1;

// The logarithmic axis: point i is at axis_start * axis_ratio^(i / (points - 1)) Hz.
constexpr Index points = 513;
constexpr double axis_start = 20;
constexpr double axis_ratio = 400;
constexpr Index harmonics = 15;
constexpr int candidates = 6;

double point_of(double hertz) { return (points - 1) * std::log(hertz / axis_start) / std::log(axis_ratio); }
/// As IS10 has it; the true figure has points - 1.
double points_per_octave() { return points / std::log2(axis_ratio); }

/// From bins to the logarithmic axis, weighted down where the ear is dull.
SplineResampler logarithmic_axis() {
  std::vector<double> knots(bins), octaves(points), gains(points);
  for (Index k = 0; k < bins; ++k) knots[k] = std::log2(std::max<double>(k, 0.5) * pitch_sample_rate / fft_size);
  for (Index i = 0; i < points; ++i) {
    octaves[i] = std::log2(axis_start) + std::log2(axis_ratio) * i / (points - 1);
    gains[i] = 0.5 + std::atan(3 * ((i + 2) / points_per_octave() - std::log2(1.3))) / std::numbers::pi;
  }
  return {knots, octaves, gains};
}

struct Tables {
  Tables() {
    constexpr double middle = (pitch_frame_length - 1) / 2.0;
    for (Index n = 0; n < pitch_frame_length; ++n) window[n] = std::exp(-0.5 * std::pow(4 * (n - middle) / middle, 2));
    for (Index m = 0; m < harmonics; ++m) {
      shifts[m] = static_cast<Index>(points_per_octave() * std::log2(m + 1));
      weights[m] = std::pow(0.85, m) / harmonics;
    }
  }
  RealFft fft{fft_size};
  SplineResampler axis = logarithmic_axis();
  std::array<float, pitch_frame_length> window;
  std::array<Index, harmonics> shifts;
  std::array<float, harmonics> weights;
};

HWY_INLINE Lanes row(const float* block, Index index) { return load(block + index * lane_count); }
HWY_INLINE void set_row(float* block, Index index, Lanes values) { store(values, block + index * lane_count); }

/// Turns power into magnitude, clears the bins between peaks that are over 2 bins from both, and smooths by 1 2 1.
/// Rows -1 to bins + 2 of the spectrum must exist.
void enhance_peaks(float* spectrum) {
  for (Index k = 0; k < bins; ++k) set_row(spectrum, k, hn::Sqrt(row(spectrum, k)));
  set_row(spectrum, -1, row(spectrum, 1));
  for (Index k = bins; k < bins + 3; ++k) set_row(spectrum, k, row(spectrum, bins - 2));
  const auto is_peak = [=](Index k) HWY_ATTR {
    return hn::And(row(spectrum, k) > row(spectrum, k - 1), row(spectrum, k) >= row(spectrum, k + 1));
  };
  const auto outermost_peak = [&](Index from, Index step) HWY_ATTR {
    Lanes peak = splat(-1);
    for (Index k = from; k >= 0 && k < bins && !hn::AllFalse(floats, peak < splat(0)); k += step) {
      peak = hn::IfThenElse(hn::And(is_peak(k), peak < splat(0)), splat(k), peak);
    }
    return peak;
  };
  const Lanes first = outermost_peak(0, 1), last = outermost_peak(bins - 1, -1);
  // IS10 takes a lone peak to be at bin 0.
  const Lanes cut_off = hn::IfThenElse(hn::And(first == last, first >= splat(0)), splat(3), splat(bins));

  // Bins up to `kept` stay: those before the first peak, and then those near the latest.
  Lanes kept = hn::IfThenElse(is_peak(2), splat(4), first + splat(2));
  Lanes before = splat(0), current = row(spectrum, 0), position = splat(1);
  for (Index k = 1; k < bins; ++k, position += splat(1)) {
    kept = hn::IfThenElse(is_peak(k + 2), position + splat(4), kept);
    const auto stays = hn::And(hn::Or(position <= kept, position > last), position < cut_off);
    const Lanes next = hn::IfThenElseZero(stays, row(spectrum, k));
    set_row(spectrum, k - 1, splat(0.25F) * (before + (current + current) + next));
    before = current;
    current = next;
  }
  set_row(spectrum, bins - 1, current);
}

constexpr Index tile = 8;
constexpr Index padded_points = points + tile;

/// sums[i] = sum_m weight[m] spectrum[i + shift[m]], in place. Returns their mean. Rows past the points are cleared.
Lanes sum_harmonics(const Tables& tables, float* spectrum) {
  for (Index i = points; i < padded_points; ++i) set_row(spectrum, i, splat(0));
  Lanes total = splat(0);
  for (Index i = 0; i < points; i += tile) {
    Lanes sums[tile];
    for (Lanes& sum : sums) sum = splat(0);
    for (Index m = 0; m < harmonics && i + tables.shifts[m] < points; ++m) {
      const float* shifted = spectrum + (i + tables.shifts[m]) * lane_count;
      for (Index j = 0; j < tile; ++j) sums[j] = hn::MulAdd(splat(tables.weights[m]), row(shifted, j), sums[j]);
    }
    Lanes subtotal = splat(0);
    for (Index j = 0; j < tile; ++j) {
      set_row(spectrum, i + j, sums[j]);
      subtotal += sums[j];
    }
    total += subtotal;
  }
  return total / splat(points);
}

/// sums[i] if it is above both neighbours, else 0.
HWY_INLINE Lanes peak_height(const float* sums, Index i) {
  return hn::IfThenElseZero(row(sums, i) > hn::Max(row(sums, i - 1), row(sums, i + 1)), row(sums, i));
}

/// The height that a peak needs to be among the candidates.
Lanes lowest_candidate(const float* sums) {
  Lanes highest[candidates];
  for (Lanes& height : highest) height = splat(0);
  for (Index i = 1; i < points - 1; i += 2) {
    // Of two neighbours, only one can be a peak.
    Lanes height = i + 1 < points - 1 ? hn::Max(peak_height(sums, i), peak_height(sums, i + 1)) : peak_height(sums, i);
    for (Lanes& rank : highest) {
      const Lanes displaced = hn::Min(rank, height);
      rank = hn::Max(rank, height);
      height = displaced;
    }
  }
  return highest[candidates - 1];
}

/// Refines each candidate by the parabola through its neighbours, and takes the highest in the range of speech.
void choose_candidate(const float* sums, Lanes mean, float* frequency, float* voicing) {
  const Lanes threshold = lowest_candidate(sums);
  const float low = point_of(lowest_pitch), high = point_of(highest_pitch);
  Lanes best_score = splat(0), best_point = splat(0);
  for (auto i = static_cast<Index>(low); i <= static_cast<Index>(high) + 1; ++i) {
    const Lanes a = row(sums, i - 1), b = row(sums, i), c = row(sums, i + 1);
    const Lanes offset = splat(0.5F) * (a - c) / ((a - b) + (c - b));
    const Lanes score = b - splat(0.25F) * (a - c) * offset;
    const Lanes point = splat(i) + offset;
    const auto is_candidate = hn::And(b > hn::Max(a, c), b >= threshold);
    const auto in_range = hn::And(point >= splat(low), point <= splat(high));
    const auto better = hn::And(hn::And(is_candidate, in_range), score > best_score);
    best_score = hn::IfThenElse(better, score, best_score);
    best_point = hn::IfThenElse(better, point, best_point);
  }
  const auto found = best_score > splat(0);
  const Lanes hertz = splat(axis_start) * hn::Exp(floats, best_point * splat(std::log(axis_ratio) / (points - 1)));
  store(hn::IfThenElseZero(found, hertz), frequency);
  store(hn::IfThenElseZero(found, hn::Max(splat(0), splat(1) - mean / best_score)), voicing);
}

void estimate_pitch_of_block(const FrameBlock& frames, float* frequency, float* voicing) {
  static const Tables tables;
  const Scratch<> samples(fft_size * lane_count), padded_spectrum((1 + bins + 3) * lane_count);
  float* spectrum = padded_spectrum.data() + lane_count;
  frames.apply_window(tables.window, 0, samples.data());
  std::fill(samples.data() + pitch_frame_length * lane_count, samples.data() + fft_size * lane_count, 0.0F);
  tables.fft.forward_power(samples.data(), spectrum);
  enhance_peaks(spectrum);

  static_assert(padded_points <= fft_size);
  float* sums = samples.data();
  tables.axis.resample(spectrum, sums);
  const Lanes mean = sum_harmonics(tables, sums);
  choose_candidate(sums, mean, frequency, voicing);
}

}  // namespace
}  // namespace limbic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace limbic {

HWY_EXPORT(estimate_pitch_of_block);

void estimate_pitch(const FrameBlock& frames, float* frequency, float* voicing) {
  HWY_DYNAMIC_DISPATCH(estimate_pitch_of_block)(frames, frequency, voicing);
}

}  // namespace limbic
#endif
