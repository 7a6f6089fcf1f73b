#pragma once

#include <optional>

#include "limbic/features/media/ffmpeg.h"
#include "limbic/tensor/files.h"

namespace limbic {

/// A file opened with FFmpeg: its sound and picture streams, their shared clock, and their packets.
class Container {
 public:
  /// The format is told by content, never by name. No other file or address is opened, whatever this one refers to.
  explicit Container(const Path& file);

  /// Whether this is `file` as it is now.
  bool holds(const Path& file) const;

  AVFormatContext& format() const { return *format_; }
  /// Null if there is none.
  AVStream* sound() const { return sound_; }
  AVStream* picture() const { return picture_; }

  /// A timestamp in seconds on the recording's clock.
  double time_of(const AVStream& stream, std::int64_t timestamp) const;
  /// Moves the clock so that `time` becomes 0.
  void start_clock_at(double time) { origin_ += time; }
  /// When a stream ends, if the header says.
  std::optional<double> stated_end(const AVStream& stream) const;

  /// Goes to a packet near `time`; most formats land before it.
  bool seek(double time);
  /// The next packet of a stream; the others are skipped. Returns FFmpeg's status.
  int read(const AVStream& stream, AVPacket& packet);

 private:
  void pick_streams();
  void discard_all_but(const AVStream* kept);

  Path file_;
  std::filesystem::file_time_type written_;
  ffmpeg::Owned<AVIOContext> bytes_;
  ffmpeg::Owned<AVFormatContext> format_;
  AVStream* sound_ = nullptr;
  AVStream* picture_ = nullptr;
  double origin_ = 0;  // seconds on the file's own clock
};

}  // namespace limbic
