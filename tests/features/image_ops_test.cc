#include "limbic/features/image_ops.h"

#include <cmath>

#include "limbic/tensor/random.h"
#include "tests/support/support.h"

namespace limbic {
namespace {

Image noise(Index width, Index height, Index channels, Random& random) {
  Image image{width, height, channels, std::vector<std::uint8_t>(width * height * channels)};
  for (std::uint8_t& value : image.pixels) value = random.below(256);
  return image;
}

/// The mean over an area of the image, taken as flat squares that repeat beyond its edges.
double mean_over(const Image& image, const Box& area, Index channel) {
  double sum = 0;
  for (auto y = static_cast<Index>(std::floor(area.y)); y < area.bottom(); ++y) {
    for (auto x = static_cast<Index>(std::floor(area.x)); x < area.right(); ++x) {
      const Index pixel =
          std::clamp<Index>(y, 0, image.height - 1) * image.width + std::clamp<Index>(x, 0, image.width - 1);
      sum += intersection(area, {1.0 * x, 1.0 * y, 1, 1}).area() * image.pixels[pixel * image.channels + channel];
    }
  }
  return sum / area.area();
}

TEST(Box, MeasuresOverlap) {
  const Box box{0, 0, 4, 4};
  EXPECT_DOUBLE_EQ(overlap(box, {2, 0, 4, 4}), 1.0 / 3);
  EXPECT_EQ(overlap(box, {5, 5, 4, 4}), 0);
  EXPECT_EQ(containment(box, {3, 1, 2, 2}), 0.5);
  EXPECT_EQ(box.scaled(1.5), (Box{-1, -1, 6, 6}));
}

TEST(Resample, AveragesTheAreaOfEachNewPixel) {
  for_each_simd_target([] {
    Random random(1);
    for (int trial = 0; trial < 60; ++trial) {
      const Image image = noise(random.between(1, 70), random.between(1, 40), trial % 3 == 0 ? 3 : 1, random);
      const Box box{random.uniform(-8, image.width + 2), random.uniform(-8, image.height + 2), random.uniform(1, 80),
                    random.uniform(1, 50)};
      const Image result = resample(image, box, random.between(1, 35), random.between(1, 12));
      ASSERT_EQ(std::ssize(result.pixels), result.width * result.height * image.channels);
      const double across = box.width / result.width;
      const double down = box.height / result.height;
      for (Index i = 0; i < std::ssize(result.pixels); ++i) {
        const Index x = i / image.channels % result.width;
        const Index y = i / image.channels / result.width;
        Box area{.width = std::max(across, 1.0), .height = std::max(down, 1.0)};
        area.x = box.x + (x + 0.5) * across - area.width / 2;
        area.y = box.y + (y + 0.5) * down - area.height / 2;
        ASSERT_NEAR(result.pixels[i], mean_over(image, area, i % image.channels), 0.501) << "trial " << trial;
      }
    }
  });
}

TEST(Resample, FollowsARampBetweenPixels) {
  Image ramp{25, 3, 1, std::vector<std::uint8_t>(75)};
  for (Index i = 0; i < 75; ++i) ramp.pixels[i] = 10 * (i % 25);  // 10 * (x - 0.5) at a pixel's centre x
  EXPECT_THAT(resample(ramp, {2.3, 0, 12, 3}, 3, 1).pixels, ElementsAre(38, 78, 118));
  EXPECT_THAT(resample(ramp, {4.5, 1, 0.8, 1}, 4, 1).pixels, ElementsAre(41, 43, 45, 47));
  EXPECT_EQ(resample(ramp, bounds(ramp), 25, 3).pixels, ramp.pixels);
}

TEST(Resample, RefusesAnEmptyBox) {
  const Image image{1, 1, 1, {7}};
  EXPECT_THAT(error_of([&] { resample(image, {0, 0, 0, 1}, 2, 2); }), HasSubstr("a box of 0x1"));
  EXPECT_THAT(error_of([&] { resample({}, {0, 0, 1, 1}, 2, 2); }), HasSubstr("an image of 0x0"));
}

TEST(ImageOps, CovarianceOfKnownPixels) {
  const Image a{2, 1, 1, {0, 10}};
  EXPECT_EQ(covariance(a, a), 25);
  EXPECT_EQ(covariance(a, {2, 1, 1, {204, 200}}), -10);
}

TEST(ImageOps, DrawingStaysInsideTheImage) {
  Image image{4, 3, 1, std::vector<std::uint8_t>(12)};
  outline_box(image, {1, -1, 9, 4}, {5, 0, 0}, 1);
  paste(image, {2, 2, 1, {1, 2, 3, 4}}, -1, 2);
  EXPECT_THAT(image.pixels, ElementsAre(0, 5, 0, 0, 0, 5, 0, 0, 2, 5, 5, 5));
}

}  // namespace
}  // namespace limbic
