#pragma once

#include "limbic/datasets/extractor.h"

namespace limbic {

struct FaceOptions {
  Windowing windowing;
  double frame_rate = 25;  ///< frames a second, picked by timestamp
  Index size = 48;         ///< the side of a crop, in pixels
  std::string detector = "viola-jones";
  bool needs_motion = false;  ///< refuse a clip whose face never changes, such as a photo
};

/// The input "faces": grey crops of the face that a clip follows.
///
/// A track has one row for each frame with a face, uint8 [rows, size, size, 1], and windows of
/// round(length * frame_rate) row numbers. In a window, a frame without a face is replaced by the nearest frame with
/// one. A window that is mostly without a face holds -1, unless the clip has no better one. A clip with no face is
/// refused.
class FaceExtractor : public Extractor {
 public:
  /// Checks the options. The detector is not loaded until a clip needs it.
  explicit FaceExtractor(FaceOptions options = {});

  std::string name() const override { return "faces"; }
  std::string identity() const override;
  Shape window_shape() const override;
  DType dtype() const override { return DType::uint8; }
  Track extract(const Source& source) const override;

 private:
  FaceOptions options_;
};

}  // namespace limbic
