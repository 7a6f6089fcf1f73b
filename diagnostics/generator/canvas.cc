#include "limbic/diagnostics/generator/canvas.h"

#include <algorithm>
#include <cmath>

namespace limbic::generator {
namespace {

/// Without a comparison, which would keep the compiler from vectorising the loops over pixels.
float clamp_to(float value, float high) { return 0.5F * (std::abs(value) - std::abs(value - high) + high); }

}  // namespace

Canvas::Canvas(Index size, double background, Placement placement)
    : size_(size), placement_(placement), pixels_(size * size, static_cast<float>(background)) {}

void Canvas::paint(const Blob& blob, double grey, double opacity) {
  // In pixels. For small angles, turning a blob is the same as moving its centre and slanting it.
  const auto [origin_x, origin_y, scale, roll] = placement_;
  const float centre_x = origin_x + scale * (blob.x - roll * blob.y);
  const float centre_y = origin_y + scale * (blob.y + roll * blob.x);
  const float width = scale * blob.width;
  const float height = scale * blob.height;
  const float slope = blob.slope + roll;
  const float bend = scale * blob.bend;
  // 1 - r^2 grows by 2 / radius a pixel at the edge, so the sharpest edge is still a pixel wide.
  const float sharpness = std::max(1 / std::max<float>(blob.blur, 2 / std::min(width, height)), 1.0F);
  const float reach = height + std::abs(slope) * width + std::abs(bend);
  const auto inside = [&](float position) { return static_cast<int>(std::clamp<float>(position, 0, size_)); };
  const int left = inside(centre_x - width);
  const int right = inside(centre_x + width + 1);
  const float paint = grey;
  const float strength = opacity;

  for (int y = inside(centre_y - reach); y < inside(centre_y + reach + 1); ++y) {
    float* row = &pixels_[y * size_];
    for (int x = left; x < right; ++x) {
      const float u = (x - centre_x) * (1 / width);
      const float v = (y - centre_y - slope * width * u - bend * u * u) * (1 / height);
      row[x] += strength * clamp_to((1 - u * u - v * v) * sharpness, 1) * (paint - row[x]);
    }
  }
}

Image Canvas::photograph(double left, double right) const {
  Image image{size_, size_, 1, std::vector<std::uint8_t>(pixels_.size())};
  const int size = static_cast<int>(size_);
  const float first = left;
  const float step = (right - left) / size;
  for (Index y = 0; y < size; ++y) {
    const float* painted = &pixels_[y * size];
    std::uint8_t* row = &image.pixels[y * size];
    for (int x = 0; x < size; ++x) row[x] = static_cast<std::uint8_t>(clamp_to(painted[x] * (first + step * x), 255));
  }
  return image;
}

}  // namespace limbic::generator
