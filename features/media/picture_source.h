#pragma once

#include <memory>
#include <optional>

#include "limbic/features/media/video.h"

namespace limbic {

/// The stored pictures of a file or folder, in order. It looks one picture ahead, because a picture is on display until
/// the next one's time, and converts only those that are asked for.
class PictureSource {
 public:
  virtual ~PictureSource() = default;

  /// When the next picture appears; nothing if there is none.
  virtual std::optional<double> next_time() const = 0;
  /// Makes the next picture the current one.
  virtual void advance() = 0;
  virtual Image current() = 0;
  /// When the last picture ends, once there is no next.
  virtual double end() const = 0;
  virtual Warnings warnings() const = 0;
};

/// The first next picture is at or before the span's start, unless the picture itself starts later.
std::unique_ptr<PictureSource> open_pictures(const Path& file, const VideoOptions& options);

}  // namespace limbic
