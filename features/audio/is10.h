#pragma once

#include <span>
#include <string>
#include <vector>

#include "limbic/features/recording.h"

namespace limbic {

// The INTERSPEECH 2010 paralinguistic feature set: statistics of 38 frame-by-frame descriptors and of their deltas.
// docs/is10.md defines it.

inline constexpr Index is10_feature_count = 1582;
inline constexpr int is10_sample_rate = 16000;
inline constexpr Index is10_min_samples = 1440;  ///< 90 ms

/// The name of each feature, such as "mfcc_sma_de[3]_iqr1-2".
const std::vector<std::string>& is10_names();

/// The features of a whole clip, [1582], from one channel at is10_sample_rate. They are finite at any level.
/// Throws Error if the clip is too short or not finite; the message reads well after "FILE: ".
std::vector<float> is10_features(std::span<const float> samples);

/// The features of each window, [windows, 1582]. A row equals, bit for bit, the features of the window's samples as a
/// clip of their own. Throws UsageError if windows are too short, or the hop is under one sample.
std::vector<float> is10_features(std::span<const float> samples, const Windowing& windowing);

/// The start and end of those windows, which are rounded to whole samples. Throws as is10_features() does.
std::vector<TimeSpan> is10_windows(Index sample_count, const Windowing& windowing);

}  // namespace limbic
