#pragma once

#include "limbic/datasets/extractor.h"

namespace limbic {

struct Is10Windows {
  std::vector<float> features;  ///< [windows, 1582]
  std::vector<TimeSpan> spans;  ///< [windows], from the start of the clip
  double duration = 0;          ///< of the clip, in seconds
  Warnings warnings;
};

/// Decodes a recording's sound and computes the features of its windows. Throws FileError if it cannot be used.
Is10Windows read_is10(const Source& source, const Windowing& windowing);

/// The 1582 INTERSPEECH 2010 features of each window of a recording's sound, as the input "is10".
class Is10Extractor : public Extractor {
 public:
  explicit Is10Extractor(Windowing windowing = {}) : windowing_(windowing) {}

  std::string name() const override { return "is10"; }
  std::string identity() const override;
  Shape window_shape() const override;
  DType dtype() const override { return DType::float32; }
  bool needs_only_sound() const override { return true; }
  Track extract(const Source& source) const override;

 private:
  Windowing windowing_;
};

}  // namespace limbic
