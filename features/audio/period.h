#pragma once

#include <optional>

#include "limbic/kernels/index.h"

namespace limbic {

/// One cycle of a waveform, found by matching it with the next.
struct Period {
  Index samples = 0;
  double length = 0;                         ///< refined between samples
  double quality = 0;                        ///< the correlation of the two cycles at that length
  double amplitude = 0, next_amplitude = 0;  ///< peak to peak, without each cycle's first and last sample
};

/// The highest strict local maximum, if any, of the Pearson correlation between x[0, L) and x[L, 2L), for lengths in
/// shortest <= L < longest. Reads x[0, 2 longest). `shortest` is at least 2.
std::optional<Period> measure_period(const float* x, Index shortest, Index longest);

}  // namespace limbic
