#pragma once

#include <array>
#include <optional>
#include <utility>

#include "limbic/features/image.h"
#include "limbic/features/media/container.h"
#include "limbic/features/media/orientation.h"

namespace limbic {

/// Turns a picture stream's decoded frames into the pictures that a player would show.
class FrameConverter {
 public:
  FrameConverter(Path file, const Container& container, Index channels);

  Image convert(const AVFrame& frame);
  /// The displayed width and height, going by the header.
  std::array<Index, 2> stated_size() const;

 private:
  Index square_width(Index width, AVRational codec_aspect) const;
  Orientation orientation(const AVFrame& frame) const;
  const AVFrame& scale(const AVFrame& frame, int width);

  Path file_;
  const AVStream& stream_;
  Index channels_;
  std::optional<Orientation> stream_orientation_;
  ffmpeg::Owned<SwsContext> scaler_;
  std::pair<ffmpeg::PixelLayout, ffmpeg::PixelLayout> scaler_layouts_;
  ffmpeg::Owned<AVFrame> scaled_;
};

}  // namespace limbic
