#include "limbic/features/audio/is10.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "limbic/features/audio/is10_frames.h"
#include "limbic/features/audio/is10_functionals.h"
#include "limbic/kernels/error.h"
#include "limbic/kernels/parallel.h"

namespace limbic {
namespace {

constexpr Index most_windows = 1'000'000;  // 6 GB of features
constexpr Index most_hours = 24;

/// In samples.
struct Windows {
  std::vector<Index> starts;
  Index length = 0;
};

Windows place_windows(Index sample_count, const Windowing& windowing) {
  constexpr double rate = is10_sample_rate, shortest = is10_min_samples / rate;
  const double length = std::round(windowing.length * rate);
  if (std::isnan(length) || length < is10_min_samples) {
    throw UsageError("IS10 windows must be at least {} s long, not {} s", shortest, windowing.length);
  }
  if (std::isnan(windowing.hop) || windowing.hop < 1 / rate) {
    throw UsageError("IS10 windows must start at least one sample ({} s) apart, not {} s", 1 / rate, windowing.hop);
  }
  if (sample_count < is10_min_samples) {
    throw Error("too short: {} s of sound, and IS10 features need {} s", sample_count / rate, shortest);
  }
  if (sample_count > most_hours * 3600 * is10_sample_rate) {
    throw Error("too long: IS10 features take at most {} hours of sound", most_hours);
  }
  Windows windows{.starts = {0}, .length = static_cast<Index>(std::min<double>(length, sample_count))};
  for (Index w = 1;; ++w) {
    const double start = std::round(w * windowing.hop * rate);
    if (start + length > sample_count) return windows;
    if (w == most_windows) throw Error("a hop of {} s gives more than {} windows", windowing.hop, most_windows);
    windows.starts.push_back(static_cast<Index>(start));
  }
}

/// Groups the windows that can share their frames: they overlap, and start a whole number of frames apart. A group
/// spans a few dozen windows' length at most, which bounds the memory.
std::vector<std::vector<Index>> group_windows(const Windows& windows) {
  const Index longest_span = 32 * windows.length;
  std::vector<std::vector<Index>> groups;
  std::vector<Index> open_group(is10_hop, -1);  // for each offset from the frames of the first window
  for (Index w = 0; w < std::ssize(windows.starts); ++w) {
    const Index start = windows.starts[w];
    Index& group = open_group[start % is10_hop];
    if (group < 0 || start >= windows.starts[groups[group].back()] + windows.length ||
        start >= windows.starts[groups[group].front()] + longest_span) {
      group = std::ssize(groups);
      groups.emplace_back();
    }
    groups[group].push_back(w);
  }
  return groups;
}

void check_finite(std::span<const float> samples) {
  int faults = 0;  // no early exit, so that the loop is vectorised
  for (const float sample : samples) faults |= std::abs(sample) <= std::numeric_limits<float>::max() ? 0 : 1;
  if (faults != 0) throw Error("the sound has samples that are not finite numbers");
}

}  // namespace

std::vector<float> is10_features(std::span<const float> samples) {
  return is10_features(samples, {.length = std::numeric_limits<double>::infinity()});
}

std::vector<float> is10_features(std::span<const float> samples, const Windowing& windowing) {
  const Windows windows = place_windows(std::ssize(samples), windowing);
  check_finite(samples);
  const std::vector<std::vector<Index>> groups = group_windows(windows);
  std::vector<float> features(windows.starts.size() * is10_feature_count);

  const auto analyse_group = [&](Index index) {
    const std::vector<Index>& group = groups[index];
    const Index origin = windows.starts[group.front()];
    const Is10Frames frames(samples.subspan(origin, windows.starts[group.back()] + windows.length - origin));
    parallel_jobs(std::ssize(group), [&](Index member) {
      const Index w = group[member];
      summarise_descriptors(frames.window(windows.starts[w] - origin, windows.length),
                            std::span(features).subspan(w * is10_feature_count, is10_feature_count));
    });
  };
  // Threads take a group each if there are enough to even out, and otherwise share the work within each.
  if (std::ssize(groups) >= 8 * thread_count()) {
    parallel_jobs(std::ssize(groups), analyse_group);
  } else {
    for (Index index = 0; index < std::ssize(groups); ++index) analyse_group(index);
  }
  return features;
}

std::vector<TimeSpan> is10_windows(Index sample_count, const Windowing& windowing) {
  constexpr double rate = is10_sample_rate;
  const Windows windows = place_windows(sample_count, windowing);
  std::vector<TimeSpan> spans;
  spans.reserve(windows.starts.size());
  for (const Index start : windows.starts) spans.push_back({start / rate, (start + windows.length) / rate});
  return spans;
}

}  // namespace limbic
