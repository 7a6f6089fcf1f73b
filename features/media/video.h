#pragma once

#include <memory>
#include <optional>

#include "limbic/features/image.h"
#include "limbic/features/recording.h"
#include "limbic/tensor/files.h"

namespace limbic {

struct VideoOptions {
  /// Frame n is the picture on display at span.start + n / frame_rate. With 0, every stored frame comes once.
  double frame_rate = 25;
  TimeSpan span;
  Index channels = 1;  ///< 1: grey; 3: red, green, blue
};

struct Frame {
  double time = 0;  ///< seconds, on the recording's clock
  Image image;
};

/// The frames of a video file, a folder of frames or a still image, one at a time. Throws FileError if the file is
/// unreadable or has no picture.
class VideoReader {
 public:
  explicit VideoReader(const Path& file, const VideoOptions& options = {});
  ~VideoReader();

  /// Nothing after the last frame.
  std::optional<Frame> next();
  /// Complete once next() has returned nothing.
  const Warnings& warnings() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace limbic
