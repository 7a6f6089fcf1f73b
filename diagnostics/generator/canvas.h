#pragma once

#include <vector>

#include "limbic/features/image.h"

namespace limbic::generator {

/// The one shape that faces are drawn with: an ellipse that may be slanted, bent and blurred.
struct Blob {
  double x = 0;  ///< centre
  double y = 0;
  double width = 0;  ///< from the centre to the edge
  double height = 0;
  double slope = 0;  ///< the middle line is y + slope * dx + bend * (dx / width)^2, and y points down
  double bend = 0;
  double blur = 0;  ///< 0: a sharp edge; 1: fades all the way from the centre
};

/// Where the drawing's origin is in the picture, and how it is scaled and turned.
struct Placement {
  double x = 0;  ///< pixels
  double y = 0;
  double scale = 1;  ///< pixels per unit
  double roll = 0;   ///< radians; small
};

/// A square grey picture that is painted from back to front.
class Canvas {
 public:
  Canvas(Index size, double background, Placement placement);

  void paint(const Blob& blob, double grey, double opacity = 1);
  /// The picture, lit with a gain that runs from `left` to `right`.
  Image photograph(double left, double right) const;

 private:
  Index size_;
  Placement placement_;
  std::vector<float> pixels_;
};

}  // namespace limbic::generator
