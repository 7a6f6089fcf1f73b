#pragma once

#include <span>
#include <vector>

#include "limbic/kernels/index.h"

namespace limbic {

/// Mixes channels to one, and meanwhile measures them. The plain mean is right for most files, but a dead channel
/// would halve the level and one of opposite polarity would cancel the sound.
class ChannelMixer {
 public:
  struct Recipe {
    std::vector<float> signs;  ///< by channel: 1, -1 to invert it, 0 to leave it out
    Index reference = 0;       ///< the channel whose polarity is kept
    bool operator==(const Recipe&) const = default;
  };

  /// With `integer`, full scale becomes 32767 in place of 32768.
  ChannelMixer(Recipe recipe, bool integer);

  /// [frames, channels] -> [frames], valid until the next call.
  std::span<const float> mix(std::span<const float> samples);

  // Of all that was mixed so far:
  Recipe best_recipe() const;
  bool finite() const;
  /// The highest magnitude in any channel.
  float peak() const;
  /// The widest distance between the lowest and the highest sample of a channel.
  float swing() const;
  /// The share of samples at full scale in the worst channel.
  double clipped_share() const;

 private:
  struct Measures {
    double energy = 0;   // sum of x^2
    double product = 0;  // sum of x * reference
    float low = 1e30F;
    float high = -1e30F;
    Index clipped = 0;
  };

  Recipe recipe_;
  bool integer_;
  Index frames_ = 0;
  std::vector<Measures> measures_;
  std::vector<float> planes_;  // [channels, frames]
  std::vector<float> mixed_;
};

}  // namespace limbic
