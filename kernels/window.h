#pragma once

#include "limbic/kernels/index.h"

namespace limbic::kernels {

/// A window that slides along one axis, as in convolution and pooling.
struct WindowAxis {
  Index input = 1;   ///< length of the axis
  Index output = 1;  ///< positions of the window
  Index size = 1;    ///< taps in the window
  Index stride = 1;
  Index padding = 0;  ///< before the input; what is needed after it follows from `output`
  Index dilation = 1;

  /// The input position under one tap of one window. It may lie in the padding.
  constexpr Index source(Index position, Index tap) const { return position * stride + tap * dilation - padding; }
  constexpr bool contains(Index at) const { return at >= 0 && at < input; }
};

/// Calls visit(tap, pixel) for each tap of the window at (row, column) that lies on the image and not in its padding.
/// Taps and pixels are numbered row by row.
template <class Visit>
constexpr void for_each_tap(const WindowAxis& height, const WindowAxis& width, Index row, Index column,
                            const Visit& visit) {
  for (Index i = 0; i < height.size; ++i) {
    const Index y = height.source(row, i);
    if (!height.contains(y)) continue;
    for (Index j = 0; j < width.size; ++j) {
      const Index x = width.source(column, j);
      if (width.contains(x)) visit(i * width.size + j, y * width.input + x);
    }
  }
}

}  // namespace limbic::kernels
