#pragma once

#include "limbic/features/audio/frame_block.h"

namespace limbic {

// The IS10 descriptors of a 25 ms frame, in this order.
inline constexpr Index is10_loudness_count = 1;
inline constexpr Index is10_mfcc_count = 15;
inline constexpr Index is10_mel_band_count = 8;
inline constexpr Index is10_lsp_count = 8;
inline constexpr Index is10_spectral_count =
    is10_loudness_count + is10_mfcc_count + is10_mel_band_count + is10_lsp_count;

/// Describes the first 400 samples of each frame. descriptors: [is10_spectral_count, lanes].
void describe_spectrum(const FrameBlock& frames, float* descriptors);

}  // namespace limbic
