#include "limbic/features/image_ops.h"

#include <cmath>

namespace limbic {

double covariance(const Image& a, const Image& b) {
  Index sum_a = 0;
  Index sum_b = 0;
  Index sum_ab = 0;
  for (Index i = 0; i < std::ssize(a.pixels); ++i) {
    sum_a += a.pixels[i];
    sum_b += b.pixels[i];
    sum_ab += a.pixels[i] * b.pixels[i];
  }
  const double count = a.pixels.size();
  return sum_ab / count - (sum_a / count) * (sum_b / count);
}

void fill_box(Image& image, const Box& box, Colour colour) {
  const Box inside = intersection(box, bounds(image));
  for (Index y = std::lround(inside.y); y < std::lround(inside.bottom()); ++y) {
    for (Index x = std::lround(inside.x); x < std::lround(inside.right()); ++x) {
      std::copy_n(colour.begin(), image.channels, &image.pixels[(y * image.width + x) * image.channels]);
    }
  }
}

void outline_box(Image& image, const Box& box, Colour colour, double thickness) {
  fill_box(image, {box.x, box.y, box.width, thickness}, colour);
  fill_box(image, {box.x, box.bottom() - thickness, box.width, thickness}, colour);
  fill_box(image, {box.x, box.y, thickness, box.height}, colour);
  fill_box(image, {box.right() - thickness, box.y, thickness, box.height}, colour);
}

void paste(Image& image, const Image& part, Index x, Index y) {
  for (Index row = std::max<Index>(-y, 0); row < std::min(part.height, image.height - y); ++row) {
    for (Index column = std::max<Index>(-x, 0); column < std::min(part.width, image.width - x); ++column) {
      const std::uint8_t* from = &part.pixels[(row * part.width + column) * part.channels];
      std::uint8_t* to = &image.pixels[((y + row) * image.width + x + column) * image.channels];
      for (Index channel = 0; channel < image.channels; ++channel) to[channel] = from[channel % part.channels];
    }
  }
}

}  // namespace limbic
