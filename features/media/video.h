#pragma once

#include <memory>
#include <optional>
#include <span>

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

/// A folder's images, in natural order, are taken to be this many to the second.
inline constexpr double folder_frame_rate = 25;

struct Frame {
  double time = 0;  ///< seconds, on the recording's clock
  Image image;
};

/// The frames of a video file, a folder of frames or a still image, one at a time. Throws FileError if the file is
/// unreadable or has no picture. Frames are black until the picture starts, and a still image gives one frame. Each
/// frame has its own size: video calls and folders may change it midway.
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

/// Writes frames of one size as MPEG-4 video, with one channel of 16-bit sound unless `samples` is empty. The extension
/// picks the container: .avi, .mkv or .mov.
void write_video(const Path& file, std::span<const Image> frames, int frame_rate, std::span<const float> samples = {},
                 int sample_rate = 16000);

}  // namespace limbic
