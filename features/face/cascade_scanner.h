#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "limbic/features/face/cascade.h"
#include "limbic/features/image.h"

namespace limbic {

/// A window of less contrast than this standard deviation, in grey levels, is blank and never a face.
inline constexpr float min_face_contrast = 10;

/// Runs a cascade over every window of a tile, one SIMD lane for each of a row of neighbouring windows.
///
/// A rectangle's sum is four entries of the integral image, I(x, y) = the sum of all pixels above and left of (x, y).
/// Tiles have a bounded width so that I has a fixed stride, and a rectangle is four offsets that are known in advance.
/// With a step of 2, a row of I holds its even columns and then its odd ones. Neighbouring windows then read
/// neighbouring entries at either step, and no gather is needed.
struct CascadeScanner {
  static constexpr Index tile_span = 256;  ///< a tile's windows start at x < tile_span
  static constexpr Index stride = tile_span + Cascade::max_size + 16;

  struct Position {
    Index x = 0;
    Index y = 0;
    bool operator==(const Position&) const = default;
  };
  /// Offsets from a window's entry in I: top left, top right, bottom left, bottom right.
  using Corners = std::array<std::uint16_t, 4>;
  struct Stump {
    std::array<Corners, 3> rectangles;
    std::array<float, 3> weights;
    float threshold;
    float below;
    float above;
  };
  struct Stage {
    std::vector<Stump> stumps_of_two;  ///< by the number of rectangles, so that the loops have no branch
    std::vector<Stump> stumps_of_three;
    float threshold;
  };

  /// Windows will be `window_step` pixels apart: 1 or 2.
  CascadeScanner(const Cascade& cascade, Index window_step);

  /// The top left corners of the windows of a grey tile that pass every stage, row by row.
  std::vector<Position> scan(const Image& tile) const;

  /// Where I(x, y) is stored.
  Index offset(Index x, Index y) const { return y * stride + (step == 1 ? x : x % 2 * (stride / 2) + x / 2); }

  Index size;
  Index step;
  Corners interior;  ///< the window without its outermost ring
  std::vector<Stage> stages;
};

}  // namespace limbic
