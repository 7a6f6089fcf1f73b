#include "limbic/features/media/channel_mixer.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

namespace limbic {

ChannelMixer::ChannelMixer(Recipe recipe, bool integer)
    : recipe_(std::move(recipe)), integer_(integer), measures_(recipe_.signs.size()) {}

std::span<const float> ChannelMixer::mix(std::span<const float> samples) {
  const Index channels = std::ssize(measures_);
  const Index frames = std::ssize(samples) / channels;
  if (frames == 0) return {};
  const float* planes = samples.data();
  if (channels > 1) {
    planes_.resize(samples.size());
    for (Index c = 0; c < channels; ++c) {
      for (Index i = 0; i < frames; ++i) planes_[c * frames + i] = samples[i * channels + c];
    }
    planes = planes_.data();
  }
  const auto plane = [&](Index c) { return Eigen::Map<const Eigen::ArrayXf>(planes + c * frames, frames); };

  mixed_.assign(frames, 0);
  Eigen::Map<Eigen::ArrayXf> mixed(mixed_.data(), frames);
  float used = 0;
  for (Index c = 0; c < channels; ++c) {
    constexpr float full_scale = 0.98F;  // mu-law reaches no higher
    Measures& measures = measures_[c];
    const float low = plane(c).minCoeff();
    const float high = plane(c).maxCoeff();
    measures.low = std::min(measures.low, low);
    measures.high = std::max(measures.high, high);
    measures.energy += plane(c).square().sum();
    if (channels > 1) measures.product += (plane(c) * plane(recipe_.reference)).sum();
    if (std::max(-low, high) >= full_scale) measures.clipped += (plane(c).abs() >= full_scale).count();
    mixed += recipe_.signs[c] * plane(c);
    used += std::abs(recipe_.signs[c]);
  }
  // 32767/32768 is exact in float32, so one division turns pcm/32768 into the correctly rounded pcm/32767.
  mixed /= integer_ ? used * (32767.0F / 32768) : used;
  frames_ += frames;
  return mixed_;
}

ChannelMixer::Recipe ChannelMixer::best_recipe() const {
  constexpr double dead = 1e-3;     // 30 dB under the loudest channel
  constexpr double opposed = -0.5;  // correlation
  const double loudest = std::ranges::max(measures_, {}, &Measures::energy).energy;
  const auto live = [&](const Measures& channel) { return channel.energy >= dead * loudest; };

  Recipe best{.reference = std::ranges::find_if(measures_, live) - measures_.begin()};
  const double reference_energy = measures_[recipe_.reference].energy;
  for (const Measures& channel : measures_) {
    const bool inverted =
        best.reference == recipe_.reference && channel.product < opposed * std::sqrt(channel.energy * reference_energy);
    const float sign = inverted ? -1 : 1;
    best.signs.push_back(live(channel) ? sign : 0);
  }
  return best;
}

bool ChannelMixer::finite() const {
  return std::ranges::all_of(measures_, [](const Measures& channel) { return std::isfinite(channel.energy); });
}

float ChannelMixer::peak() const {
  float peak = 0;
  for (const Measures& channel : measures_) peak = std::max({peak, -channel.low, channel.high});
  return peak;
}

float ChannelMixer::swing() const {
  float swing = 0;
  for (const Measures& channel : measures_) swing = std::max(swing, channel.high - channel.low);
  return swing;
}

double ChannelMixer::clipped_share() const {
  const Index clipped = std::ranges::max(measures_, {}, &Measures::clipped).clipped;
  return static_cast<double>(clipped) / static_cast<double>(std::max<Index>(frames_, 1));
}

}  // namespace limbic
