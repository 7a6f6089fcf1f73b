#include "limbic/features/media/picture_source.h"

#include <algorithm>

#include "limbic/features/media/frame_converter.h"
#include "limbic/features/media/image_file.h"
#include "limbic/features/media/limits.h"
#include "limbic/features/media/probe.h"
#include "limbic/features/media/stream_decoder.h"

namespace limbic {
namespace {

class VideoFile : public PictureSource {
 public:
  VideoFile(const Path& file, const VideoOptions& options)
      : decoder_(file, AVMEDIA_TYPE_VIDEO, options.span.start),
        converter_(file, decoder_.container(), options.channels) {
    const double stated_end = decoder_.container().stated_end(decoder_.stream()).value_or(0);
    check_duration(file, std::min(stated_end, options.span.end) - options.span.start);
  }

  std::optional<double> next_time() const override {
    return decoder_.frame() == nullptr ? std::nullopt : std::optional(decoder_.time());
  }
  void advance() override {
    av_frame_unref(current_.get());
    av_frame_move_ref(current_.get(), decoder_.frame());
    decoder_.advance();
  }
  Image current() override { return converter_.convert(*current_); }
  double end() const override { return decoder_.end(); }
  Warnings warnings() const override { return decoder_.warnings(); }

 private:
  StreamDecoder decoder_;
  FrameConverter converter_;
  ffmpeg::Owned<AVFrame> current_ = ffmpeg::own(av_frame_alloc());
};

class ImageFiles : public PictureSource {
 public:
  ImageFiles(std::vector<Path> files, double rate, Index channels)
      : files_(std::move(files)), rate_(rate), channels_(channels) {}

  std::optional<double> next_time() const override {
    return next_ < files_.size() ? std::optional(static_cast<double>(next_) / rate_) : std::nullopt;
  }
  void advance() override { ++next_; }
  Image current() override { return read_image(files_[next_ - 1], channels_); }
  double end() const override { return static_cast<double>(files_.size()) / rate_; }
  Warnings warnings() const override { return {}; }

 private:
  std::vector<Path> files_;
  double rate_;
  Index channels_;
  std::size_t next_ = 0;
};

}  // namespace

std::unique_ptr<PictureSource> open_pictures(const Path& file, const VideoOptions& options) {
  std::error_code ignored;
  if (std::filesystem::is_directory(file, ignored)) {
    return std::make_unique<ImageFiles>(list_frames(file), folder_frame_rate, options.channels);
  }
  if (media_kind(file) == MediaKind::image) {
    const double rate = options.frame_rate > 0 ? options.frame_rate : folder_frame_rate;  // lasts for one frame
    return std::make_unique<ImageFiles>(std::vector{file}, rate, options.channels);
  }
  return std::make_unique<VideoFile>(file, options);
}

}  // namespace limbic
