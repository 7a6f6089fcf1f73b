#pragma once

#include "limbic/features/face/cascade_scanner.h"
#include "limbic/features/face/detector.h"

namespace limbic {

struct ViolaJonesOptions {
  double scale_step = 1.1;  ///< the ratio between one window size and the next
  Index min_windows = 4;    ///< how many neighbouring windows must pass for a face
};

/// Slides a cascade's window over a pyramid of ever smaller copies of a grey image, and merges the windows that pass.
/// A face that n windows found has the score n / (n + 10).
class ViolaJones : public FaceDetector {
 public:
  explicit ViolaJones(const Cascade& cascade, ViolaJonesOptions options = {});

  std::vector<Face> detect(const Image& image, const FaceSearch& search) const override;

  /// The windows that pass, before merging. A narrower search gives a subset of a wider one's.
  std::vector<Box> passing_windows(const Image& image, const FaceSearch& search) const;

 private:
  ViolaJonesOptions options_;
  CascadeScanner every_pixel_;
  CascadeScanner every_other_pixel_;
};

/// Joins windows whose edges nearly agree into one face, their mean; largest first. Groups of fewer than `min_windows`
/// are dropped, and so is the weaker of two groups that lie one inside the other.
std::vector<Face> merge_windows(std::vector<Box> windows, Index min_windows);

}  // namespace limbic
