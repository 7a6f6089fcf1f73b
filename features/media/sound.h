#pragma once

#include <vector>

#include "limbic/features/recording.h"
#include "limbic/tensor/files.h"

namespace limbic {

struct SoundOptions {
  int rate = 16000;
  TimeSpan span;
};

struct Sound {
  std::vector<float> samples;  ///< one channel; a 16-bit sample is divided by 32767
  int rate = 0;
  Warnings warnings;
};

/// The sound of a sound or video file, mixed to one channel and resampled. Throws FileError if the file is unreadable,
/// or its sound is missing, empty, silent or not finite.
Sound read_sound(const Path& file, const SoundOptions& options = {});

}  // namespace limbic
