#include "limbic/features/audio/mel.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace limbic {
namespace {

double mel(double hertz) { return 1127 * std::log1p(hertz / 700); }

}  // namespace

FilterBank mel_filter_bank(const MelBands& options) {
  // Measured in bands, so that band b peaks at b + 1.
  const double spacing = (mel(options.high) - mel(options.low)) / (options.bands + 1);
  std::vector<double> positions(options.fft_size / 2 + 1);
  for (Index bin = 0; bin < std::ssize(positions); ++bin) {
    positions[bin] = (mel(bin * options.sample_rate / options.fft_size) - mel(options.low)) / spacing;
  }
  return {options.bands, std::ssize(positions), [&](Index band, Index bin) {
            return bin < options.first_bin ? 0 : std::max(0.0, 1 - std::abs(positions[bin] - (band + 1)));
          }};
}

FilterBank cepstrum_filter_bank(Index coefficients, Index bands, double lifter) {
  using std::numbers::pi;
  return {coefficients, bands, [&](Index j, Index band) {
            const double gain = (1 + lifter / 2 * std::sin(pi * j / lifter)) * std::sqrt(2.0 / bands);
            return gain * std::cos(pi * j * (band + 0.5) / bands);
          }};
}

}  // namespace limbic
