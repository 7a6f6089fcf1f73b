#pragma once

#include <span>
#include <vector>

#include "limbic/kernels/index.h"

namespace limbic {

// Sound is analysed a block of frames at a time, one frame in each SIMD lane. Every step then reads like scalar code,
// and a frame's results do not depend on its neighbours. The arrays that steps pass on are [rows, lanes].

/// The frames in a block, on the SIMD target in use.
Index frame_lanes();

/// Samples are clipped to this size, 240 dB above full scale, so that their energies fit in float32.
inline constexpr float largest_sample = 1e12F;

/// The samples of frame_lanes() frames that start `hop` samples apart.
class FrameBlock {
 public:
  FrameBlock(Index length, Index hop);

  /// The first frame starts at samples[0]. Samples past the end are 0.
  void load(std::span<const float> samples);

  /// Sample n of each frame: [lanes].
  const float* row(Index n) const { return table_.data() + row_starts_[n]; }

  /// out[n] = window[n] (s[n] - pre_emphasis s[n-1]), with s[-1] = s[0]. The window may be shorter than the frames.
  /// out: [window, lanes].
  void apply_window(std::span<const float> window, float pre_emphasis, float* out) const;

 private:
  // Sample n + hop of one frame is sample n of the next, so each sample is stored once, and rows overlap.
  Index hop_;
  Index width_;
  std::vector<float> table_;  // [min(hop, length), width]: sample (column * hop + row)
  std::vector<Index> row_starts_;
};

}  // namespace limbic
