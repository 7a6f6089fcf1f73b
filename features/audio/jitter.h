#pragma once

#include <span>
#include <vector>

#include "limbic/kernels/index.h"

namespace limbic {

/// How unevenly the vocal folds beat in one frame. Each value is from 0 to 1, and 0 in unvoiced frames.
struct Perturbation {
  float jitter = 0;      ///< the mean change of the period from one cycle to the next, over the mean period
  float jitter_ddp = 0;  ///< the mean change of that change, over the mean period
  float shimmer = 0;     ///< the mean change of the amplitude, over the mean amplitude
};

/// Follows the waveform cycle by cycle through each run of voiced frames. Runs do not affect each other.
/// f0 is from track_pitch(), on whole frames of these samples that start `hop` apart, with hop <= 220.
std::vector<Perturbation> measure_perturbation(std::span<const float> samples, std::span<const float> f0, Index hop);

}  // namespace limbic
