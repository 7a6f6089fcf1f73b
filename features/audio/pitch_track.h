#pragma once

#include <span>
#include <vector>

namespace limbic {

/// One frame of estimate_pitch().
struct PitchEstimate {
  float frequency = 0;
  float voicing = 0;
};

/// F0 of each frame but the last, and 0 where it is unvoiced. The first frame counts as unvoiced, as does a lone voiced
/// one. A frame that jumps away from both its neighbours takes the next one's value.
std::vector<float> track_pitch(std::span<const PitchEstimate> estimates);

/// F0 smoothed over the voiced frames and held through the others; 0 until the first.
std::vector<float> pitch_envelope(std::span<const float> f0);

}  // namespace limbic
