#pragma once

#include <array>
#include <vector>

#include "limbic/kernels/index.h"
#include "limbic/tensor/files.h"

namespace limbic {

/// A boosted cascade of Haar features (Viola and Jones, 2001), which judges whether one window of pixels is a face.
///
///   feature = sum over rectangles of weight * (sum of the rectangle's pixels)
///   norm    = count * standard deviation, of the window's pixels without its outermost ring
///   vote    = feature < threshold * norm ? below : above
///
/// A window passes a stage if its votes add up to the stage's threshold, and is a face if it passes every stage.
struct Cascade {
  struct Rectangle {
    int x = 0;
    int y = 0;
    int width = 0;
    int height = 0;
    float weight = 0;
  };
  struct Stump {
    std::array<Rectangle, 3> rectangles;  ///< an unused one has weight 0
    float threshold = 0;
    float below = 0;
    float above = 0;
  };
  struct Stage {
    std::vector<Stump> stumps;
    float threshold = 0;
  };

  static constexpr Index max_size = 32;
  /// Taken off each stage's threshold. Sums of votes often equal it exactly, and rounding must not decide those.
  static constexpr float stage_slack = 1e-5F;

  Index size = 0;  ///< the side of the square window
  std::vector<Stage> stages;
};

/// Reads OpenCV's XML format, for cascades of stumps on upright Haar features. Throws FileError for anything else.
Cascade read_cascade(const Path& file);

/// Where haarcascade_frontalface_default.xml is: in share/limbic beside the running program or one folder up, or else
/// where the build found it. Throws FileError if it is in none of these.
Path standard_cascade_file();

}  // namespace limbic
