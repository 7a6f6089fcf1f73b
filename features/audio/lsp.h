#pragma once

#include "limbic/kernels/index.h"

namespace limbic {

// Linear prediction on a block of frames (see frame_block.h).

inline constexpr Index predictor_order = 8;

/// The filter A(w) = 1 + sum_j a[j] w^-j that leaves the least energy of each frame, by the autocorrelation method.
/// Silence gives A = 1. frames: [length, lanes]. predictor: [predictor_order, lanes], from a[1].
void fit_predictor(const float* frames, Index length, float* predictor);

/// The angles in (0, pi), ascending, of the zeros of A(w) +- w^-(order + 1) A(1 / w). They crowd round the formants.
/// One that the search misses is 0. predictor, angles: [predictor_order, lanes].
void line_spectral_frequencies(const float* predictor, float* angles);

}  // namespace limbic
