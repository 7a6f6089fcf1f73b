#pragma once

#include <span>
#include <vector>

#include "limbic/features/recording.h"
#include "limbic/tensor/files.h"

namespace limbic {

struct SoundOptions {
  int rate = 16000;
  TimeSpan span;
  bool allow_silence = false;  ///< for reading a long recording piece by piece
};

struct Sound {
  std::vector<float> samples;  ///< one channel; a 16-bit sample is divided by 32767
  int rate = 0;
  Warnings warnings;
};

/// The sound of a sound or video file, mixed to one channel and resampled. Throws FileError if the file is unreadable,
/// or its sound is missing, empty, silent or not finite. Sample n is at span.start + n / rate: where the sound starts
/// after the picture or has gaps, there are zeros.
Sound read_sound(const Path& file, const SoundOptions& options = {});

/// Writes one channel as 16-bit WAV. Samples are multiplied by 32767 and clipped.
void write_wav(const Path& file, std::span<const float> samples, int rate);

}  // namespace limbic
