#pragma once

#include <memory>

#include "limbic/features/media/container.h"
#include "limbic/features/recording.h"

namespace limbic {

/// Steps through the decoded frames of a file's sound or picture, and gives each its time on the recording's clock.
/// Damaged packets are skipped.
class StreamDecoder {
 public:
  /// Stands on a frame at or before `start` seconds, or on the first if that is later. Throws FileError if there is no
  /// such stream, or no frame in it.
  StreamDecoder(const Path& file, AVMediaType type, double start);
  ~StreamDecoder();
  StreamDecoder(const StreamDecoder&) = delete;
  StreamDecoder& operator=(const StreamDecoder&) = delete;

  /// Null after the last.
  AVFrame* frame() const { return finished_ ? nullptr : frame_.get(); }
  void advance();

  /// When the frame starts and ends. After the last frame, they are still that frame's.
  double time() const { return time_; }
  double end() const { return end_; }

  const Container& container() const { return *container_; }
  AVStream& stream() const { return *stream_; }

  /// The damage met so far.
  Warnings warnings() const;

 private:
  void attach(std::unique_ptr<Container> container);
  void start_afresh();
  bool seek_before(double start);
  void feed_codec();
  void time_frame();
  const char* noun() const { return type_ == AVMEDIA_TYPE_AUDIO ? "sound" : "picture"; }

  Path file_;
  AVMediaType type_;
  std::unique_ptr<Container> container_;
  AVStream* stream_ = nullptr;
  ffmpeg::Owned<AVCodecContext> codec_;
  ffmpeg::Owned<AVPacket> packet_ = ffmpeg::own(av_packet_alloc());
  ffmpeg::Owned<AVFrame> frame_ = ffmpeg::own(av_frame_alloc());
  double start_;
  double time_ = 0;
  double end_ = 0;
  double splice_offset_ = 0;  // added to timestamps once they have jumped
  bool first_ = true;         // no frame since opening or seeking
  bool seeked_ = false;
  bool draining_ = false;
  bool finished_ = false;
  bool damaged_ = false;
};

}  // namespace limbic
