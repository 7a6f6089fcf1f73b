#pragma once

#include "limbic/features/audio/frame_block.h"

namespace limbic {

inline constexpr int pitch_sample_rate = 16000;
inline constexpr Index pitch_frame_length = 960;
inline constexpr float lowest_pitch = 52;    ///< Hz
inline constexpr float highest_pitch = 620;  ///< Hz

/// Pitch by sub-harmonic summation. On a logarithmic frequency axis, harmonic m lies log(m) above the fundamental,
/// whatever the pitch. So the sum of the spectrum shifted down by each log(m) peaks at the fundamental.
/// frequency: [lanes], in Hz. voicing: [lanes], from 0 to 1: how far that peak stands out. Both are 0 without a peak.
void estimate_pitch(const FrameBlock& frames, float* frequency, float* voicing);

}  // namespace limbic
