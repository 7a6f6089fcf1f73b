#include "limbic/features/media/limits.h"

namespace limbic {

void check_span(const Path& file, TimeSpan span) {
  constexpr double latest_start = 1e9;  // keeps sample numbers far from overflow
  const bool valid = span.start >= 0 && span.start < latest_start && span.end > span.start;
  if (!valid) throw FileError(file, "{:g} s to {:g} s is not a span of time in a recording", span.start, span.end);
}

void check_duration(const Path& file, double seconds) {
  if (seconds > max_hours * 3600) {
    throw FileError(file, "lasts {:.1f} hours or more; the limit is {:g} hours", seconds / 3600, max_hours);
  }
}

void check_sound_format(const Path& file, int rate, int channels) {
  if (rate < min_sample_rate || rate > max_sample_rate) {
    throw FileError(file, "has a sample rate of {} Hz; the limits are {} and {} Hz", rate, min_sample_rate,
                    max_sample_rate);
  }
  if (channels < 1 || channels > max_sound_channels) {
    throw FileError(file, "has {} sound channels; the limit is {}", channels, max_sound_channels);
  }
}

void check_image_size(const Path& file, Index width, Index height) {
  if (width > max_image_side || height > max_image_side || width * height > max_image_pixels) {
    throw FileError(file, "its picture is {}x{}; the limits are {} pixels a side and {} megapixels", width, height,
                    max_image_side, max_image_pixels / 1'000'000);
  }
}

void check_image_channels(Index channels) {
  if (channels != 1 && channels != 3) throw UsageError("a picture has 1 or 3 channels, not {}", channels);
}

}  // namespace limbic
