#pragma once

#include "limbic/features/recording.h"
#include "limbic/tensor/files.h"

namespace limbic {

inline constexpr double max_hours = 12;  ///< of one reading; spans of a longer file can be read
inline constexpr int min_sample_rate = 1000;
inline constexpr int max_sample_rate = 768000;
inline constexpr int max_sound_channels = 64;
inline constexpr Index max_image_side = 32768;
inline constexpr Index max_image_pixels = 250'000'000;

/// Differences in time below this many seconds come from codec delays and rounding, and are not worth a warning.
inline constexpr double negligible_time = 0.1;

// Each throws FileError past a limit.
void check_span(const Path& file, TimeSpan span);
void check_duration(const Path& file, double seconds);
void check_sound_format(const Path& file, int rate, int channels);
void check_image_size(const Path& file, Index width, Index height);

/// Throws UsageError unless it is 1 or 3.
void check_image_channels(Index channels);

}  // namespace limbic
