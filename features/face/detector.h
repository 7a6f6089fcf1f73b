#pragma once

#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "limbic/features/box.h"
#include "limbic/features/image.h"

namespace limbic {

struct Face {
  Box box;
  /// From 0 to 1. Patterns that only resemble a face seldom reach sure_face_score.
  double score = 0;
};

inline constexpr double sure_face_score = 0.5;

/// Where to look for faces.
struct FaceSearch {
  double min_size = 0;  ///< a face's width in pixels; each detector also has a floor of its own
  double max_size = std::numeric_limits<double>::infinity();
  std::optional<Box> region;  ///< faces lie wholly inside it; the whole image if there is none
};

/// The smallest face worth looking for: a hundredth of the longer side. It bounds the work on a huge photo.
inline double smallest_face(const Image& image) { return std::max(image.width, image.height) / 100.0; }

/// Finds faces in one image. One object serves many threads at once.
class FaceDetector {
 public:
  virtual ~FaceDetector() = default;

  /// The faces, largest first.
  virtual std::vector<Face> detect(const Image& image, const FaceSearch& search) const = 0;
};

/// Throws UsageError unless the name is a detector's: "viola-jones".
void check_detector_name(std::string_view name);

/// The detector of this name with its standard model, which is loaded on the first call.
const FaceDetector& face_detector(std::string_view name = "viola-jones");

}  // namespace limbic
