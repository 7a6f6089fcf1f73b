#pragma once

#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

#include "limbic/tensor/random.h"

namespace limbic {

using std::numbers::pi;

/// Ten harmonics of f0 at 16 kHz.
inline std::vector<float> harmonic_tone(double f0, Index count) {
  std::vector<float> samples(count);
  for (Index n = 0; n < count; ++n) {
    for (int m = 1; m <= 10; ++m) samples[n] += 0.2 / m * std::sin(2 * pi * m * f0 * n / 16000);
  }
  return samples;
}

/// Speech in outline: noise, and bursts of harmonics whose pitch wanders and sometimes jumps.
inline std::vector<float> babble(Index count, std::uint64_t seed) {
  Random random(seed);
  std::vector<float> samples;
  double phase = 0;
  while (std::ssize(samples) < count) {
    const double level = random.below(4) == 0 ? 0 : random.uniform(0.05, 0.3);
    double f0 = random.uniform(70, 400);
    for (Index left = random.between(300, 4000); left > 0; --left) {
      f0 *= 1 + 0.001 * random.normal();
      phase += 2 * pi * f0 / 16000;
      double sample = 0.005 * random.normal();
      for (int m = 1; m <= 6; ++m) sample += level / m * std::sin(m * phase);
      samples.push_back(sample);
    }
  }
  samples.resize(count);
  return samples;
}

/// Bin k of the transform of x, padded with zeros to `size`.
inline std::complex<double> plain_dft(const std::vector<double>& x, Index k, Index size) {
  const std::complex<double> turn = std::polar(1.0, -2 * pi * k / size);
  std::complex<double> sum = 0;
  for (Index n = std::ssize(x) - 1; n >= 0; --n) sum = sum * turn + x[n];
  return sum;
}

}  // namespace limbic
