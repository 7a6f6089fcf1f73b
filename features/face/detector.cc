#include "limbic/features/face/detector.h"

#include "limbic/features/face/viola_jones.h"

namespace limbic {

void check_detector_name(std::string_view name) {
  if (name != "viola-jones") throw UsageError("there is no face detector \"{}\"; the choices are: viola-jones", name);
}

const FaceDetector& face_detector(std::string_view name) {
  check_detector_name(name);
  static const ViolaJones viola_jones(read_cascade(standard_cascade_file()));
  return viola_jones;
}

}  // namespace limbic
