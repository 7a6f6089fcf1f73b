#pragma once

#include <memory>
#include <string>
#include <vector>

#include "limbic/datasets/corpus.h"
#include "limbic/tensor/tensor.h"

namespace limbic {

/// What one extractor makes of one clip. Each row (a feature vector, a face crop) is stored once, and overlapping
/// windows refer to the same rows.
struct Track {
  Tensor rows;  ///< [rows, ...], float32 or uint8
  /// int32 row numbers: [windows] if a window is one row, [windows, steps] if it is a sequence. Window w starts at
  /// w * hop on the clip's clock in every track. A window with nothing to show (no face) holds -1.
  Tensor windows;
  double duration = 0;  ///< seconds
  Warnings warnings;
};

/// Turns a recording into one named input of a model. One object serves many threads at once.
class Extractor {
 public:
  virtual ~Extractor() = default;

  /// The input's name in a Batch: "is10", "faces".
  virtual std::string name() const = 0;
  /// Everything but the recording that the result depends on, a version of the code included. Part of the cache key.
  virtual std::string identity() const = 0;
  /// The shape and type of one window: [1582] float32, [50, 48, 48, 1] uint8.
  virtual Shape window_shape() const = 0;
  virtual DType dtype() const = 0;
  /// If all of a model's extractors say so, they are given a take's sound file in place of its video.
  virtual bool needs_only_sound() const { return false; }
  /// Throws FileError if the recording cannot be used.
  virtual Track extract(const Source& source) const = 0;
};

using Extractors = std::vector<std::shared_ptr<const Extractor>>;

}  // namespace limbic
