#pragma once

#include "limbic/features/audio/filter_bank.h"

namespace limbic {

struct MelBands {
  Index bands = 26;
  double low = 20;     ///< Hz, where the first band starts
  double high = 8000;  ///< Hz, where the last band ends
  Index fft_size = 512;
  double sample_rate = 16000;
  Index first_bin = 0;  ///< bins below it are left out
};

/// From a power spectrum to triangular bands of height 1, evenly spaced on the scale mel = 1127 ln(1 + f / 700).
FilterBank mel_filter_bank(const MelBands& options);

/// From log bands to cepstral coefficients, by a cosine transform and a sine lifter:
///   c[j] = (1 + lifter / 2 sin(pi j / lifter)) sqrt(2 / bands) sum_b x[b] cos(pi j (b + 1/2) / bands)
FilterBank cepstrum_filter_bank(Index coefficients, Index bands, double lifter);

}  // namespace limbic
