#include <algorithm>
#include <numeric>

#include "limbic/features/audio/contours.h"
#include "limbic/features/audio/jitter.h"
#include "limbic/features/audio/period.h"
#include "limbic/features/audio/pitch.h"
#include "limbic/features/audio/pitch_track.h"
#include "tests/features/audio/signals.h"
#include "tests/support/support.h"

namespace limbic {
namespace {

struct Vertex {
  double offset, height;
};

Vertex vertex(double a, double b, double c) {
  const double offset = (a - c) / (2 * (a - 2 * b + c));
  return {offset, b - (a - c) * offset / 4};
}

std::vector<double> plain_enhanced_spectrum(const float* s) {
  std::vector<double> frame(960), m(513), smooth(513);
  for (int n = 0; n < 960; ++n) frame[n] = s[n] * std::exp(-0.5 * std::pow((n - 479.5) / 119.875, 2));
  for (int k = 0; k <= 512; ++k) m[k] = std::abs(plain_dft(frame, k, 1024));
  std::vector<int> peaks;
  for (int k = 0; k <= 512; ++k) {
    if ((k == 0 || m[k] > m[k - 1]) && (k == 512 || m[k] >= m[k + 1])) peaks.push_back(k);
  }
  for (std::size_t i = 1; i < peaks.size(); ++i) {
    for (int k = peaks[i - 1] + 3; k <= peaks[i] - 3; ++k) m[k] = 0;
  }
  for (int k = 0; k <= 512; ++k) smooth[k] = k == 512 ? m[k] : ((k > 0 ? m[k - 1] : 0) + 2 * m[k] + m[k + 1]) / 4;
  return smooth;
}

/// The spline's second derivatives come from relaxing its equations until they hold.
std::vector<double> plain_harmonic_sums(const std::vector<double>& y) {
  std::vector<double> x(513), bend(513), axis(1024), sums(513);
  for (int k = 0; k <= 512; ++k) x[k] = std::log2(15.625 * std::max<double>(k, 0.5));
  for (int sweep = 0; sweep < 50; ++sweep) {
    for (int k = 1; k < 512; ++k) {
      const double left = x[k] - x[k - 1], right = x[k + 1] - x[k];
      const double turn = (y[k + 1] - y[k]) / right - (y[k] - y[k - 1]) / left;
      bend[k] = (6 * turn - left * bend[k - 1] - right * bend[k + 1]) / (2 * (left + right));
    }
  }
  const double per_octave = 513 / std::log2(400);
  for (int i = 0, k = 0; i <= 512; ++i) {
    const double at = std::log2(20 * std::pow(400, i / 512.0));
    while (k < 511 && x[k + 1] < at) ++k;
    const double h = x[k + 1] - x[k], b = (at - x[k]) / h, a = 1 - b;
    const double value = a * y[k] + b * y[k + 1] - a * b * h * h / 6 * ((1 + a) * bend[k] + (1 + b) * bend[k + 1]);
    axis[i] = std::max(0.0, value) * (0.5 + std::atan(3 * ((i + 2) / per_octave - std::log2(1.3))) / pi);
  }
  for (int m = 1; m <= 15; ++m) {
    for (int i = 0; i <= 512; ++i)
      sums[i] += std::pow(0.85, m - 1) * axis[i + std::floor(per_octave * std::log2(m))] / 15;
  }
  return sums;
}

PitchEstimate plain_pitch(const float* s) {
  const std::vector<double> sums = plain_harmonic_sums(plain_enhanced_spectrum(s));
  std::vector<int> peaks;
  for (int i = 1; i < 512; ++i) {
    if (sums[i] > sums[i - 1] && sums[i] > sums[i + 1]) peaks.push_back(i);
  }
  std::sort(peaks.begin(), peaks.end(), [&](int a, int b) { return sums[a] > sums[b]; });
  peaks.resize(std::min<std::size_t>(peaks.size(), 6));
  PitchEstimate best;
  double best_score = 0;
  for (const int i : peaks) {
    const auto [offset, score] = vertex(sums[i - 1], sums[i], sums[i + 1]);
    const double hertz = 20 * std::pow(400, (i + offset) / 512);
    if (hertz < 52 || hertz > 620 || score <= best_score) continue;
    best_score = score;
    best.frequency = hertz;
    best.voicing = std::max(0.0, 1 - std::reduce(sums.begin(), sums.end()) / 513 / score);
  }
  return best;
}

std::vector<PitchEstimate> pitch_of(std::span<const float> samples, Index hop, Index count) {
  FrameBlock frames(pitch_frame_length, hop);
  std::vector<float> frequency(frame_lanes()), voicing(frame_lanes());
  std::vector<PitchEstimate> estimates;
  while (std::ssize(estimates) < count) {
    frames.load(samples.subspan(estimates.size() * hop));
    estimate_pitch(frames, frequency.data(), voicing.data());
    for (Index lane = 0; lane < frame_lanes(); ++lane) estimates.push_back({frequency[lane], voicing[lane]});
  }
  return estimates;
}

TEST(Pitch, MatchesTheDefinitionInFloat64) {
  constexpr Index hop = 1000, count = 48;
  const std::vector<float> samples = babble(hop * count, 4);
  std::vector<PitchEstimate> expected(count);
  for (Index t = 0; t < count; ++t) expected[t] = plain_pitch(&samples[t * hop]);
  for_each_simd_target([&] {
    const std::vector<PitchEstimate> found = pitch_of(samples, hop, count);
    for (Index t = 0; t < count; ++t) {
      EXPECT_NEAR(found[t].frequency, expected[t].frequency, 1e-5 * expected[t].frequency) << t;
      EXPECT_NEAR(found[t].voicing, expected[t].voicing, 1e-5) << t;
    }
  });
}

TEST(Pitch, FindsTheFundamentalOfTones) {
  for (const double f0 : {85.0, 123.0, 220.0, 410.0, 600.0}) {
    const std::vector<float> tone = harmonic_tone(f0, pitch_frame_length);
    const PitchEstimate estimate = pitch_of(tone, 160, 1).front();
    EXPECT_NEAR(estimate.frequency, f0, 0.01 * f0);
    EXPECT_NEAR(estimate.voicing, plain_pitch(tone.data()).voicing, 1e-3) << f0;
  }
}

TEST(PitchTrack, DropsLoneFramesAndMendsJumps) {
  std::vector<PitchEstimate> estimates;
  for (const float hertz : {100, 100, 0, 0, 150, 0, 100, 200, 102, 104, 0, 100, 100})
    estimates.push_back({hertz, 0.8F});
  estimates[10] = {105, 0.6F};
  EXPECT_THAT(track_pitch(estimates), ElementsAre(0, 0, 0, 0, 0, 0, 100, 102, 102, 104, 0, 100));
  EXPECT_THAT(pitch_envelope(std::vector<float>{0, 100, 0, 200, 0}), ElementsAre(0, 100, 100, 125, 125));
}

double plain_correlation(const float* x, Index length) {
  const double mean = std::accumulate(x, x + length, 0.0) / length;
  const double next_mean = std::accumulate(x + length, x + 2 * length, 0.0) / length;
  double products = 0, squares = 0, next_squares = 0;
  for (Index n = 0; n < length; ++n) {
    products += (x[n] - mean) * (x[n + length] - next_mean);
    squares += std::pow(x[n] - mean, 2);
    next_squares += std::pow(x[n + length] - next_mean, 2);
  }
  return products / std::sqrt(squares * next_squares);
}

Period plain_period(const float* x, Index shortest, Index longest) {
  Period best;
  double highest = -1;
  const auto range = [](const float* from, const float* to) {
    return static_cast<double>(*std::max_element(from, to)) - *std::min_element(from, to);
  };
  for (Index n = shortest + 1; n <= longest - 2; ++n) {
    const double a = plain_correlation(x, n - 1), b = plain_correlation(x, n), c = plain_correlation(x, n + 1);
    if (b <= std::max({a, c, highest})) continue;
    highest = b;
    const auto [offset, height] = vertex(a, b, c);
    best = {n, n + offset, height, range(x + 1, x + n - 1), range(x + n + 1, x + 2 * n - 1)};
  }
  return best;
}

TEST(Period, MatchesPlainCorrelations) {
  const std::vector<float> samples = babble(20000, 5);
  for_each_simd_target([&] {
    Random random(6);
    for (int trial = 0; trial < 60; ++trial) {
      const Index shortest = random.between(20, 246), longest = shortest + random.between(3, shortest / 2);
      const auto start = samples.begin() + random.below(19000);
      const std::vector<float> x(start, start + 2 * longest);  // no more than may be read
      const Period expected = plain_period(x.data(), shortest, longest);
      const Period found = measure_period(x.data(), shortest, longest).value_or(Period{});
      ASSERT_EQ(found.samples, expected.samples);
      EXPECT_NEAR(found.length, expected.length, 1e-9);
      EXPECT_NEAR(found.quality, expected.quality, 1e-13);
      EXPECT_EQ(found.amplitude, expected.amplitude);
      EXPECT_EQ(found.next_amplitude, expected.next_amplitude);
    }
    for (const float level : {0.0F, 0.3F}) EXPECT_FALSE(measure_period(std::vector(240, level).data(), 80, 120));
  });
}

/// The mean over 1 s of damped pulses, whose spacing and height alternate.
Perturbation perturbation_of_pulses(Index short_period, Index long_period, double low_height) {
  Random random(7);
  std::vector<float> samples;
  for (int cycle = 0; samples.size() < 17000; ++cycle) {
    for (Index n = 0; n < (cycle % 2 == 0 ? short_period : long_period); ++n) {
      const double pulse = std::exp(-0.3 * n) * std::sin(0.6 * n);
      samples.push_back((cycle % 2 == 0 ? 1 : low_height) * pulse + 1e-4 * random.normal());
    }
  }
  std::vector<float> f0(101, 32000.0F / (short_period + long_period));
  f0[0] = 0;
  Perturbation mean;
  for (const Perturbation& frame : measure_perturbation(std::span(samples).subspan(20), f0, 160)) {
    mean = {mean.jitter + frame.jitter / 100, mean.jitter_ddp + frame.jitter_ddp / 100,
            mean.shimmer + frame.shimmer / 100};
  }
  return mean;
}

TEST(Perturbation, TellsUnevenPeriodsFromUnevenHeights) {
  const Perturbation steady = perturbation_of_pulses(50, 50, 1);
  EXPECT_LT(std::max({steady.jitter, steady.jitter_ddp, steady.shimmer}), 1e-3);

  const Perturbation shimmering = perturbation_of_pulses(50, 50, 0.8);
  EXPECT_NEAR(shimmering.shimmer, 0.2 / 0.9, 0.01);
  EXPECT_LT(shimmering.jitter, 1e-3);

  // Successive periods differ by 2 in 50, but not all cycles are accepted, and those two apart do not differ.
  const Perturbation jittering = perturbation_of_pulses(49, 51, 1);
  EXPECT_THAT(jittering.jitter, AllOf(testing::Gt(0.01), testing::Le(0.04)));
  EXPECT_LT(jittering.shimmer, 1e-3);
}

std::vector<float> filtered(void (*filter)(Columns<const float>, Columns<float>), std::vector<float> y, Index columns) {
  std::vector<float> out(y.size());
  const Index rows = std::ssize(y) / columns;
  filter({y.data(), rows, columns}, {out.data(), rows, columns});
  return out;
}

TEST(Contours, RepeatTheirEndsAndSkipMissingValues) {
  for_each_simd_target([] {
    EXPECT_THAT(filtered(moving_average, {3, 6, 0, 9}, 1), ElementsAre(4, 3, 5, 6));
    EXPECT_THAT(filtered(moving_average_of_nonzero, {3, 6, 0, 9}, 1), ElementsAre(4, 4.5, 0, 9));
    EXPECT_THAT(filtered(deltas, {0, 10, 20, 30, 40}, 1), ElementsAre(5, 8, 10, 8, 5));
    EXPECT_THAT(filtered(deltas_of_nonzero, {1, 2, 0, 4, 3, 8}, 2),
                ElementsAre(4 / 14.F, 14 / 19.F, 6 / 24.F, 18 / 29.F, 4 / 33.F, 16 / 38.F));
  });
}

}  // namespace
}  // namespace limbic
