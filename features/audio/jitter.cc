#include "limbic/features/audio/jitter.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "limbic/features/audio/period.h"
#include "limbic/features/audio/pitch.h"
#include "limbic/kernels/error.h"
#include "limbic/kernels/parallel.h"

namespace limbic {
namespace {

struct Mean {
  void add(double value) {
    sum += value;
    ++count;
  }
  double sum = 0;
  Index count = 0;
};

/// The terms that one frame's cycles contribute.
struct FrameMeans {
  Mean period, change, change_of_change, amplitude, amplitude_change;
};

/// A ratio that cannot be formed is 0, and leaves `latest` as it is.
float ratio(const Mean& numerator, const Mean& denominator, float& latest) {
  if (numerator.count == 0 || denominator.sum == 0) return 0;
  return latest = std::min(1.0, (numerator.sum / numerator.count) / (denominator.sum / denominator.count));
}

class VoicedRun {
 public:
  VoicedRun(std::span<const float> samples, Index origin) : samples_(samples), origin_(origin) {}

  /// Measures the cycles that end before `horizon`, and always at least one.
  Perturbation next_frame(double f0, Index horizon) {
    const double expected = pitch_sample_rate / f0;
    const auto shortest = static_cast<Index>(std::floor(0.8 * expected));
    const auto longest = static_cast<Index>(std::ceil(1.2 * expected));
    FrameMeans means;
    float lowest_quality = std::numeric_limits<float>::infinity();
    Index position = origin_;
    do {
      if (position + 2 * longest > std::ssize(samples_)) throw Error("measure_perturbation: F0 outlasts the samples");
      const std::optional<Period> period = measure_period(samples_.data() + position, shortest, longest);
      if (period) {
        // IS10 compares in float64 with a minimum kept in float32. So the frame's worst cycle so far counts only if
        // its quality happens to round down.
        lowest_quality = std::min(lowest_quality, static_cast<float>(period->quality));
        if (period->quality > lowest_quality) accept(*period, means);
      }
      position += period ? period->samples : std::lround(expected);
      if (position < horizon - 1) origin_ = position;
    } while (position < horizon - 2 * longest - 1);

    if (means.period.count == 0) return latest_;
    return {.jitter = ratio(means.change, means.period, latest_.jitter),
            .jitter_ddp = ratio(means.change_of_change, means.period, latest_.jitter_ddp),
            .shimmer = ratio(means.amplitude_change, means.amplitude, latest_.shimmer)};
  }

 private:
  void accept(const Period& period, FrameMeans& means) {
    means.period.add(period.length);
    means.amplitude.add((period.amplitude + period.next_amplitude) / 2);
    means.amplitude_change.add(std::abs(period.amplitude - period.next_amplitude));
    if (last_length_ > 0) {
      const double change = std::abs(period.length - last_length_);
      means.change.add(change);
      if (last_change_ > 0) means.change_of_change.add(std::abs(change - last_change_));
      last_change_ = change;
    }
    last_length_ = period.length;
  }

  std::span<const float> samples_;
  Index origin_;  // where the next frame's first cycle starts
  double last_length_ = 0;
  double last_change_ = 0;
  Perturbation latest_;
};

}  // namespace

std::vector<Perturbation> measure_perturbation(std::span<const float> samples, std::span<const float> f0, Index hop) {
  const Index frames = std::ssize(f0);
  std::vector<Perturbation> results(frames);
  // A thread takes the runs that start in its range.
  parallel_for(frames, 128, [&](Index begin, Index end) {
    for (Index start = begin; start < end; ++start) {
      if (f0[start] == 0 || (start > 0 && f0[start - 1] > 0)) continue;
      VoicedRun run(samples, hop * (start + 1));
      for (Index t = start; t < frames && f0[t] > 0; ++t) results[t] = run.next_frame(f0[t], hop * (t + 2));
    }
  });
  return results;
}

}  // namespace limbic
