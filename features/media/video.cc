#include "limbic/features/media/video.h"

#include <algorithm>
#include <cmath>

#include "limbic/features/media/limits.h"
#include "limbic/features/media/picture_source.h"

namespace limbic {
namespace {

/// Many containers round timestamps to the millisecond. A picture that is late by no more than this is on time.
constexpr double rounding = 0.0011;

constexpr double max_frame_rate = 500;  // a frame lasts longer than the rounding

}  // namespace

struct VideoReader::State {
  Path file;
  VideoOptions options;
  std::unique_ptr<PictureSource> source;
  double first_time = 0;  // of the first picture that the source gave
  bool started = false;   // whether the source has a current picture
  Index count = 0;        // frames given
  bool finished = false;
  Warnings warnings;

  /// The picture on display at the next tick of the frame rate.
  std::optional<Frame> next_picked() {
    const double time = options.span.start + static_cast<double>(count) / options.frame_rate;
    if (count > 0 && time > options.span.end - rounding) return std::nullopt;
    while (source->next_time() && (!started || *source->next_time() <= time + rounding)) {
      source->advance();
      started = true;
    }
    const double end = source->next_time().value_or(source->end());
    check_duration(file, std::min(end, options.span.end) - options.span.start);
    if (time > end - rounding) return std::nullopt;

    Frame frame{time, source->current()};
    // A picture that is a codec's delay behind the sound starts with its first frame, and a later one with black.
    if (first_time > negligible_time && time + rounding < first_time) std::ranges::fill(frame.image.pixels, 0);
    return frame;
  }

  std::optional<Frame> next_stored() {
    while (const std::optional<double> time = source->next_time()) {
      if (*time > options.span.end - rounding) break;
      check_duration(file, *time - options.span.start);
      source->advance();
      if (*time + rounding >= options.span.start) return Frame{*time, source->current()};
    }
    return std::nullopt;
  }

  void finish() {
    const TimeSpan span = options.span;
    if (count == 0) throw FileError(file, "has no picture in the span that starts at {:g} s", span.start);
    finished = true;
    warnings = source->warnings();
    if (first_time > span.start + negligible_time) {
      warnings.push_back(fmt::format("its picture starts at {:.2f} s", first_time));
    }
    if (std::isfinite(span.end) && !source->next_time() && source->end() < span.end - negligible_time) {
      warnings.push_back(
          fmt::format("its picture ends at {:.2f} s, before the span's end at {:g} s", source->end(), span.end));
    }
    source.reset();
  }
};

VideoReader::VideoReader(const Path& file, const VideoOptions& options) {
  const bool valid_rate = options.frame_rate >= 0 && options.frame_rate <= max_frame_rate;
  if (!valid_rate) throw UsageError("the frame rate must be 0 to {:g}, not {:g}", max_frame_rate, options.frame_rate);
  check_image_channels(options.channels);
  check_span(file, options.span);
  state_ = std::make_unique<State>(State{file, options, open_pictures(file, options)});
  state_->first_time = state_->source->next_time().value();
}

VideoReader::~VideoReader() = default;

std::optional<Frame> VideoReader::next() {
  if (state_->finished) return std::nullopt;
  std::optional<Frame> frame = state_->options.frame_rate > 0 ? state_->next_picked() : state_->next_stored();
  if (frame) {
    ++state_->count;
  } else {
    state_->finish();
  }
  return frame;
}

const Warnings& VideoReader::warnings() const { return state_->warnings; }

}  // namespace limbic
