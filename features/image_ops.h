#pragma once

#include <array>

#include "limbic/features/box.h"
#include "limbic/features/image.h"

namespace limbic {

inline Box bounds(const Image& image) {
  return {0, 0, static_cast<double>(image.width), static_cast<double>(image.height)};
}

/// A box of the image at a new size. Each new pixel is the mean over the area that it covers, widened to at least one
/// old pixel each way, which makes enlarging bilinear. Beyond the image, its edge pixels repeat.
Image resample(const Image& image, const Box& box, Index width, Index height);

/// The covariance of the pixel values of two images of one size. With a = b it is the variance.
double covariance(const Image& a, const Image& b);

using Colour = std::array<std::uint8_t, 3>;  ///< red, green, blue

/// Paints the pixels whose centres lie in the box. A grey image takes the red value.
void fill_box(Image& image, const Box& box, Colour colour);

/// Paints a line along the inside of the box's edges.
void outline_box(Image& image, const Box& box, Colour colour, double thickness);

/// Copies `part` into `image` with its top left corner at (x, y), as far as it fits. A grey part may go into colour.
void paste(Image& image, const Image& part, Index x, Index y);

}  // namespace limbic
