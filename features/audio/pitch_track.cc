#include "limbic/features/audio/pitch_track.h"

#include <algorithm>

#include "limbic/kernels/index.h"

namespace limbic {
namespace {

constexpr float voicing_threshold = 0.7F;

/// 1 for a rise, -1 for a fall, else 0.
int jump(double from, double to) {
  if (from == 0 || to == 0) return 0;
  return from < 0.8 * to ? 1 : from > 1.2 * to ? -1 : 0;
}

}  // namespace

std::vector<float> track_pitch(std::span<const PitchEstimate> estimates) {
  const auto voiced = [&](Index t) {
    return t > 0 && estimates[t].voicing > voicing_threshold ? estimates[t].frequency : 0.0F;
  };
  std::vector<float> f0(std::max<Index>(std::ssize(estimates) - 1, 0));
  for (Index t = 1; t < std::ssize(f0); ++t) {
    const float before = voiced(t - 1), now = voiced(t), after = voiced(t + 1);
    if (before == 0 && after == 0) continue;
    f0[t] = jump(before, now) * jump(now, after) < 0 ? after : now;
  }
  return f0;
}

std::vector<float> pitch_envelope(std::span<const float> f0) {
  std::vector<float> envelope(f0.size());
  float level = 0;
  for (Index t = 0; t < std::ssize(f0); ++t) {
    if (f0[t] > 0) level = level == 0 ? f0[t] : 0.75F * level + 0.25F * f0[t];
    envelope[t] = level;
  }
  return envelope;
}

}  // namespace limbic
