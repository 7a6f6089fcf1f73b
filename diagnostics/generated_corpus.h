#pragma once

#include <cstdint>

#include "limbic/kernels/index.h"
#include "limbic/tensor/files.h"

namespace limbic {

/// Where the class shows. The four classes are two factors: aroused or not, and pleasant or not.
enum class Cues {
  shared,  ///< voice and face each show the whole class
  split  ///< the voice shows only arousal and the face only pleasantness, so either alone gets half of the clips right
};

struct GeneratorOptions {
  std::uint64_t seed = 0;
  Index subjects = 6;
  Index clips = 3;  ///< for each class and subject
  double seconds = 2.5;
  bool picture = true;  ///< video files with sound, or else WAV files
  Cues cues = Cues::shared;
};

/// Writes clips of synthetic speakers who are angry, calm, happy or sad, with `manifest.csv` and a `GENERATED.txt` that
/// says what they are, and returns the manifest's path. The same options give the same files. Throws FileError if the
/// folder holds anything but an earlier generated corpus, which is overwritten.
Path generate_corpus(const Path& folder, const GeneratorOptions& options = {});

}  // namespace limbic
