#pragma once

#include <memory>
#include <span>

#include "limbic/features/recording.h"
#include "limbic/tensor/files.h"

namespace limbic {

/// A file's sound as it is stored, a block at a time.
class SoundSource {
 public:
  struct Format {
    int rate = 0;
    int channels = 0;
    bool integer = false;  ///< stored as integers, which arrive divided by 2^(bits - 1)
    double duration = 0;   ///< seconds, or 0 if the header does not say
  };

  struct Block {
    Index position = 0;              ///< of its first frame, in frames on the recording's clock
    std::span<const float> samples;  ///< [frames, channels], valid until the next read; empty at the end
  };

  virtual ~SoundSource() = default;
  virtual Format format() const = 0;
  /// Blocks come in order of time, but may leave gaps or overlap.
  virtual Block read() = 0;
  virtual Warnings warnings() const = 0;
};

// Both begin at or before `start` seconds, unless the sound itself begins later.

/// Null if the file is one for FFmpeg.
std::unique_ptr<SoundSource> open_with_sndfile(const Path& file, double start);
std::unique_ptr<SoundSource> open_with_ffmpeg(const Path& file, double start);

}  // namespace limbic
