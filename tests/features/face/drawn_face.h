#pragma once

#include <cmath>

#include "limbic/features/box.h"
#include "limbic/features/image.h"

namespace limbic {

/// Adds soft patches of light and shade that the cascade takes for a face.
inline void draw_face(Image& image, const Box& box) {
  struct Patch {
    double x, y, radius_x, radius_y, light;
  };
  constexpr Patch patches[] = {{0.5, 0.5, 0.42, 0.6, 130},    {0.31, 0.38, 0.11, 0.07, -95},
                               {0.69, 0.38, 0.11, 0.07, -95}, {0.5, 0.63, 0.08, 0.03, -45},
                               {0.5, 0.79, 0.16, 0.04, -75},  {0.5, 0.45, 0.05, 0.15, 20}};
  for (Index y = 0; y < image.height; ++y) {
    for (Index x = 0; x < image.width; ++x) {
      double value = image.pixels[y * image.width + x];
      for (const Patch& patch : patches) {
        const double distance = std::hypot(((x + 0.5 - box.x) / box.width - patch.x) / patch.radius_x,
                                           ((y + 0.5 - box.y) / box.height - patch.y) / patch.radius_y);
        if (distance < 2) value += patch.light * std::exp(-std::pow(distance, 3));
      }
      image.pixels[y * image.width + x] = std::clamp(value, 0.0, 255.0);
    }
  }
}

}  // namespace limbic
