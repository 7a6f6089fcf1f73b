#pragma once

#include <span>
#include <vector>

#include "limbic/features/audio/jitter.h"
#include "limbic/features/audio/pitch_track.h"
#include "limbic/features/columns.h"
#include "limbic/kernels/cpu/memory.h"

namespace limbic {

/// Samples from one frame to the next: 10 ms.
inline constexpr Index is10_hop = 160;

/// The IS10 descriptors of a clip of T frames, before smoothing. F0 looks a frame ahead, so what follows from it has
/// T - 1 values.
struct Is10Descriptors {
  Columns<const float> spectral;         ///< [T, is10_spectral_count]
  std::span<const PitchEstimate> pitch;  ///< [T]
  std::vector<float> f0;
  std::vector<Perturbation> perturbation;
};

/// The frame-by-frame work on a stretch of sound, done once for all the windows in it.
class Is10Frames {
 public:
  /// The samples must outlive this object.
  explicit Is10Frames(std::span<const float> samples);

  /// The descriptors that samples [start, start + length) have as a clip of their own. They point into this object.
  /// `start` is a multiple of is10_hop.
  Is10Descriptors window(Index start, Index length) const;

 private:
  float* spectral_row(Index frame) const;

  std::span<const float> samples_;
  std::vector<PitchEstimate> pitch_;
  HostBlock spectral_;  // floats, [frames, is10_spectral_count]
  std::vector<float> f0_;
  std::vector<Perturbation> perturbation_;
};

}  // namespace limbic
