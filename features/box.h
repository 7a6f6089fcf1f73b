#pragma once

#include <algorithm>

namespace limbic {

/// A rectangle in a picture. Pixel (i, j) covers [i, i + 1) x [j, j + 1), so edges may fall inside pixels.
struct Box {
  double x = 0;  ///< the left edge
  double y = 0;  ///< the top edge
  double width = 0;
  double height = 0;

  double right() const { return x + width; }
  double bottom() const { return y + height; }
  double centre_x() const { return x + width / 2; }
  double centre_y() const { return y + height / 2; }
  double area() const { return width * height; }

  /// The box with the same centre and `factor` times the sides.
  Box scaled(double factor) const {
    return {centre_x() - factor * width / 2, centre_y() - factor * height / 2, factor * width, factor * height};
  }

  bool operator==(const Box&) const = default;
};

/// The part that lies in both; its area is 0 if there is none.
inline Box intersection(const Box& a, const Box& b) {
  const double x = std::max(a.x, b.x);
  const double y = std::max(a.y, b.y);
  return {x, y, std::max(std::min(a.right(), b.right()) - x, 0.0), std::max(std::min(a.bottom(), b.bottom()) - y, 0.0)};
}

/// Intersection over union: 1 for equal boxes, 0 for separate ones.
inline double overlap(const Box& a, const Box& b) {
  const double shared = intersection(a, b).area();
  return shared / (a.area() + b.area() - shared);
}

/// The share of the smaller box that lies in the larger.
inline double containment(const Box& a, const Box& b) {
  return intersection(a, b).area() / std::min(a.area(), b.area());
}

/// (1 - share) * from + share * to
inline Box blend(const Box& from, const Box& to, double share) {
  const auto mix = [share](double a, double b) { return a + share * (b - a); };
  return {mix(from.x, to.x), mix(from.y, to.y), mix(from.width, to.width), mix(from.height, to.height)};
}

}  // namespace limbic
