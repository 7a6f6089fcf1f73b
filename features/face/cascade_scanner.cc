#include "limbic/features/face/cascade_scanner.h"

#include <algorithm>

#include "limbic/kernels/cpu/scratch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "limbic/features/face/cascade_scanner.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace limbic::HWY_NAMESPACE {
#include "limbic/kernels/cpu/lanes-inl.h"
namespace {

using LaneMask = hn::Mask<decltype(floats)>;
constexpr hn::RebindToUnsigned<decltype(floats)> words;
constexpr hn::RebindToSigned<decltype(floats)> integers;

/// The integral images of the pixels and of their squares. They may wrap round: a rectangle's sum is still exact.
void integrate(const CascadeScanner& scanner, const Image& tile, std::uint32_t* sums, std::uint32_t* squares) {
  constexpr Index stride = CascadeScanner::stride;
  const Index width = tile.width;
  // Lanes beyond a row's last window read on for up to a vector, and must find defined values.
  const Index used = scanner.step == 1 ? std::min(round_up(width + lane_count, lane_count), stride) : stride;
  std::uint32_t row_sums[stride] = {};
  std::uint32_t row_squares[stride] = {};
  std::fill_n(sums, used, 0);
  std::fill_n(squares, used, 0);
  for (Index y = 0; y < tile.height; ++y) {
    const std::uint8_t* pixels = &tile.pixels[y * width];
    std::uint32_t sum = 0;
    std::uint32_t square = 0;
    for (Index x = 0; x < width; ++x) {
      row_sums[scanner.offset(x + 1, 0)] = sum += pixels[x];
      row_squares[scanner.offset(x + 1, 0)] = square += pixels[x] * pixels[x];
    }
    for (Index x = 0; x < used; x += lane_count) {
      const Index above = y * stride + x;
      hn::StoreU(hn::LoadU(words, sums + above) + hn::LoadU(words, row_sums + x), words, sums + above + stride);
      hn::StoreU(hn::LoadU(words, squares + above) + hn::LoadU(words, row_squares + x), words,
                 squares + above + stride);
    }
  }
}

HWY_INLINE Lanes rectangle_sum(const std::uint32_t* windows, const CascadeScanner::Corners& corners) {
  const auto top = hn::LoadU(words, windows + corners[1]) - hn::LoadU(words, windows + corners[0]);
  const auto bottom = hn::LoadU(words, windows + corners[3]) - hn::LoadU(words, windows + corners[2]);
  return hn::ConvertTo(floats, hn::BitCast(integers, bottom - top));
}

template <int Rectangles>
HWY_INLINE Lanes vote(const std::uint32_t* windows, const CascadeScanner::Stump& stump, Lanes norm) {
  Lanes feature = splat(stump.weights[0]) * rectangle_sum(windows, stump.rectangles[0]);
  for (int i = 1; i < Rectangles; ++i) {
    feature = hn::MulAdd(splat(stump.weights[i]), rectangle_sum(windows, stump.rectangles[i]), feature);
  }
  return hn::IfThenElse(feature < splat(stump.threshold) * norm, splat(stump.below), splat(stump.above));
}

/// Which of the `alive` windows are faces. All lanes go on until the last one fails, since a vector costs little more
/// than one window alone, and neighbours tend to fail at the same stage.
HWY_INLINE LaneMask classify(const CascadeScanner& scanner, const std::uint32_t* sums, const std::uint32_t* squares,
                             LaneMask alive) {
  // norm = count * deviation = sqrt(count * sum(p^2) - sum(p)^2)
  const float count = (scanner.size - 2) * (scanner.size - 2);
  const Lanes sum = rectangle_sum(sums, scanner.interior);
  const Lanes norm = hn::Sqrt(hn::Max(splat(count) * rectangle_sum(squares, scanner.interior) - sum * sum, splat(0)));
  alive = hn::And(alive, norm > splat(count * min_face_contrast));

  for (const CascadeScanner::Stage& stage : scanner.stages) {
    if (hn::AllFalse(floats, alive)) break;
    Lanes votes = splat(0);
    for (const CascadeScanner::Stump& stump : stage.stumps_of_two) votes = votes + vote<2>(sums, stump, norm);
    for (const CascadeScanner::Stump& stump : stage.stumps_of_three) votes = votes + vote<3>(sums, stump, norm);
    alive = hn::And(alive, votes >= splat(stage.threshold));
  }
  return alive;
}

}  // namespace

std::vector<CascadeScanner::Position> scan_tile(const CascadeScanner& scanner, const Image& tile) {
  const Index entries = (tile.height + 1) * CascadeScanner::stride;
  const Scratch<std::uint32_t> sums(entries);
  const Scratch<std::uint32_t> squares(entries);
  integrate(scanner, tile, sums.data(), squares.data());

  std::vector<CascadeScanner::Position> faces;
  const Index columns = (tile.width - scanner.size) / scanner.step + 1;
  for (Index y = 0; y + scanner.size <= tile.height; y += scanner.step) {
    for (Index column = 0; column < columns; column += lane_count) {
      const Index at = y * CascadeScanner::stride + column;
      const LaneMask passed = classify(scanner, &sums[at], &squares[at], hn::FirstN(floats, columns - column));
      if (hn::AllFalse(floats, passed)) continue;
      float is_face[lane_count];
      store(hn::IfThenElseZero(passed, splat(1)), is_face);
      for (Index lane = 0; lane < lane_count; ++lane) {
        if (is_face[lane] != 0) faces.push_back({(column + lane) * scanner.step, y});
      }
    }
  }
  return faces;
}

}  // namespace limbic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace limbic {

HWY_EXPORT(scan_tile);

CascadeScanner::CascadeScanner(const Cascade& cascade, Index window_step) : size(cascade.size), step(window_step) {
  const auto corners = [this](Index x, Index y, Index width, Index height) {
    const auto at = [this](Index column, Index row) { return static_cast<std::uint16_t>(offset(column, row)); };
    return Corners{at(x, y), at(x + width, y), at(x, y + height), at(x + width, y + height)};
  };
  interior = corners(1, 1, size - 2, size - 2);
  for (const Cascade::Stage& stage : cascade.stages) {
    Stage& placed = stages.emplace_back(Stage{.threshold = stage.threshold - Cascade::stage_slack});
    for (const Cascade::Stump& from : stage.stumps) {
      Stump stump{.threshold = from.threshold, .below = from.below, .above = from.above};
      for (int i = 0; i < 3; ++i) {
        const Cascade::Rectangle& rectangle = from.rectangles[i];
        stump.rectangles[i] = corners(rectangle.x, rectangle.y, rectangle.width, rectangle.height);
        stump.weights[i] = rectangle.weight;
      }
      (stump.weights[2] == 0 ? placed.stumps_of_two : placed.stumps_of_three).push_back(stump);
    }
  }
}

std::vector<CascadeScanner::Position> CascadeScanner::scan(const Image& tile) const {
  if (tile.channels != 1 || tile.width >= tile_span + size) {
    throw Error("cascade: a tile must be grey and under {} pixels wide, but is {} wide with {} channels",
                tile_span + size, tile.width, tile.channels);
  }
  if (tile.width < size || tile.height < size) return {};
  return HWY_DYNAMIC_DISPATCH(scan_tile)(*this, tile);
}

}  // namespace limbic
#endif
