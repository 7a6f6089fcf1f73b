#include <algorithm>

#include "limbic/features/audio/fft.h"
#include "limbic/features/audio/is10_spectral.h"
#include "limbic/features/audio/lsp.h"
#include "tests/features/audio/signals.h"
#include "tests/support/support.h"

namespace limbic {
namespace {

std::vector<double> lane_of(const std::vector<float>& block, Index lane) {
  std::vector<double> values;
  for (Index i = lane; i < std::ssize(block); i += frame_lanes()) values.push_back(block[i]);
  return values;
}

TEST(FrameBlock, HoldsEachFrameWhetherFramesOverlapOrNot) {
  const std::vector<float> samples = babble(300, 1);
  for_each_simd_target([&] {
    for (const Index hop : {1, 7, 20, 33}) {
      FrameBlock frames(20, hop);
      frames.load(samples);
      for (Index n = 0; n < 20; ++n) {
        for (Index lane = 0; lane < frame_lanes(); ++lane) {
          ASSERT_EQ(frames.row(n)[lane], lane * hop + n < 300 ? samples[lane * hop + n] : 0) << hop;
        }
      }
    }
  });
}

TEST(RealFft, MatchesThePlainSumAndInvertsAtAnySize) {
  for_each_simd_target([] {
    Random random(2);
    for (const Index size : {1, 2, 3, 4, 6, 8, 16, 30, 97, 194, 352, 400, 441, 512, 1024, 2048}) {
      SCOPED_TRACE(size);
      const RealFft fft(size);
      const Index lanes = frame_lanes(), lane = random.below(lanes);
      std::vector<float> input(size * lanes), spectrum(2 * fft.bins() * lanes), power(fft.bins() * lanes);
      for (float& sample : input) sample = random.normal();
      std::vector<float> work = input;
      fft.forward_power(work.data(), power.data());
      work = input;
      fft.forward(work.data(), spectrum.data());

      const std::vector<double> x = lane_of(input, lane), bins = lane_of(spectrum, lane);
      for (Index k = 0; k < fft.bins(); ++k) {
        const std::complex<double> expected = plain_dft(x, k, size);
        ASSERT_LT(std::abs(std::complex(bins[2 * k], bins[2 * k + 1]) - expected), 2e-6 * std::sqrt(size)) << k;
        ASSERT_NEAR(power[k * lanes + lane], std::norm(expected), 1e-5 * size) << k;
      }
      fft.inverse(spectrum.data(), work.data());
      for (Index i = 0; i < size * lanes; ++i) ASSERT_NEAR(work[i] / size, input[i], 1e-5) << i;
    }
  });
}

/// The A whose sum and difference polynomials have their zeros at these angles, in turn.
std::vector<double> predictor_with_lines(const std::vector<double>& angles) {
  std::vector<double> polynomials[2] = {{1, 1}, {1, -1}};
  for (Index i = 0; i < predictor_order; ++i) {
    std::vector<double>& p = polynomials[i % 2];
    p.resize(p.size() + 2);
    for (Index j = std::ssize(p) - 1; j > 0; --j) p[j] += -2 * std::cos(angles[i]) * p[j - 1] + (j > 1 ? p[j - 2] : 0);
  }
  std::vector<double> a;
  for (Index j = 1; j <= predictor_order; ++j) a.push_back((polynomials[0][j] + polynomials[1][j]) / 2);
  return a;
}

TEST(LineSpectralFrequencies, AreTheAnglesThatAFilterWasBuiltFrom) {
  const std::vector<std::vector<double>> cases = {{0.2, 0.3, 0.8, 1.1, 1.6, 2.0, 2.5, 2.9},
                                                  {0.3, 0.6, 0.9, 1.2, 1.53, 1.56, 1.59, 2.6},  // needs short steps
                                                  {0.1, 0.15, 0.5, 0.6, 2.2, 2.3, 2.9, 3.05}};
  for_each_simd_target([&] {
    const Index lanes = frame_lanes();
    for (Index shift = 0; shift < 3; ++shift) {
      std::vector<float> predictor(predictor_order * lanes), angles(predictor.size());
      for (Index lane = 0; lane < lanes; ++lane) {
        const std::vector<double> a = predictor_with_lines(cases[(lane + shift) % 3]);
        for (Index j = 0; j < predictor_order; ++j) predictor[j * lanes + lane] = a[j];
      }
      line_spectral_frequencies(predictor.data(), angles.data());
      for (Index lane = 0; lane < lanes; ++lane) {
        EXPECT_THAT(lane_of(angles, lane), testing::Pointwise(testing::DoubleNear(2e-4), cases[(lane + shift) % 3]));
      }
    }
  });
}

using Spectrum = std::vector<std::complex<double>>;

std::vector<double> plain_log_bands(const Spectrum& spectrum, int count, double high, double floor) {
  const auto mel = [](double hertz) { return 1127 * std::log(1 + hertz / 700); };
  const double spacing = (mel(high) - mel(20)) / (count + 1);
  std::vector<double> bands(count);
  for (int b = 0; b < count; ++b) {
    for (int k = 2; k < high / 31.25; ++k) {
      const double distance = std::abs(mel(31.25 * k) - mel(20) - (b + 1) * spacing);
      bands[b] += std::norm(spectrum[k]) * std::max(0.0, 1 - distance / spacing);
    }
    bands[b] = std::log(std::max(bands[b], floor));
  }
  return bands;
}

/// By Gaussian elimination, and a scan for the angles at which the phase of w^4.5 A(w) passes a multiple of pi / 2.
std::vector<double> plain_lsp(const Spectrum& spectrum) {
  std::vector<double> z(275), r(9);
  for (int m = 0; m < 275; ++m) {
    for (int k = 0; k <= 136; ++k) z[m] += (spectrum[k] * std::polar(1.0, 2 * pi * k * m / 352)).real();
    for (int lag = 0; lag <= std::min(m, 8); ++lag) r[lag] += z[m] * z[m - lag];
  }
  double system[8][9];
  for (int i = 0; i < 8; ++i) {
    for (int j = 0; j < 9; ++j) system[i][j] = j < 8 ? r[std::abs(i - j)] : -r[i + 1];
  }
  for (int pivot = 0; pivot < 8; ++pivot) {
    for (int i = 0; i < 8; ++i) {
      const double factor = i == pivot ? 0 : system[i][pivot] / system[pivot][pivot];
      for (int j = 0; j < 9; ++j) system[i][j] -= factor * system[pivot][j];
    }
  }
  std::vector<double> a = {1}, angles;
  for (int i = 0; i < 8; ++i) a.push_back(system[i][8] / system[i][i]);
  constexpr Index steps = 20000;
  double previous = 0;
  for (Index k = 1; 2 * k < steps; ++k) {
    const std::complex<double> value = plain_dft(a, k, steps) * std::polar(1.0, 9 * pi * k / steps);
    const double product = value.real() * value.imag();
    if (product * previous < 0) angles.push_back(2 * pi * (k - product / (product - previous)) / steps);
    previous = product;
  }
  return angles;
}

std::vector<double> plain_descriptors(const float* s) {
  std::vector<double> frame(56);
  for (int n = 0; n < 400; ++n) {
    frame.push_back((0.54 - 0.46 * std::cos(2 * pi * n / 399)) * (s[n] - 0.97 * s[std::max(n - 1, 0)]));
  }
  Spectrum spectrum;
  for (int k = 0; k <= 256; ++k) spectrum.push_back(plain_dft(frame, k, 512));

  std::vector<double> descriptors = {std::pow(1e6 * 0.08 * s[0] * s[0] / 215.54, 0.3)};
  const std::vector<double> bands = plain_log_bands(spectrum, 26, 8000, 1e-8);
  for (int j = 0; j < 15; ++j) {
    double sum = 0;
    for (int b = 0; b < 26; ++b) sum += bands[b] * std::cos(pi * j * (b + 0.5) / 26);
    descriptors.push_back((1 + 11 * std::sin(pi * j / 22)) * std::sqrt(2.0 / 26) * sum);
  }
  for (const double band : plain_log_bands(spectrum, 8, 6500, 1e-12)) descriptors.push_back(band);
  for (const double angle : plain_lsp(spectrum)) descriptors.push_back(angle);
  return descriptors;
}

TEST(Is10Spectrum, MatchesTheDefinitionInFloat64) {
  constexpr Index hop = 700, most_lanes = 16;
  const std::vector<float> samples = babble(hop * most_lanes, 3);
  std::vector<std::vector<double>> expected(most_lanes);
  for (Index lane = 0; lane < most_lanes; ++lane) expected[lane] = plain_descriptors(&samples[lane * hop]);
  for_each_simd_target([&] {
    FrameBlock frames(400, hop);
    frames.load(samples);
    std::vector<float> descriptors(is10_spectral_count * frame_lanes());
    describe_spectrum(frames, descriptors.data());
    for (Index lane = 0; lane < frame_lanes(); ++lane) {
      EXPECT_THAT(lane_of(descriptors, lane), testing::Pointwise(testing::DoubleNear(3e-4), expected.at(lane)));
    }
  });
}

}  // namespace
}  // namespace limbic
