// Area averaging is separable: each new row is a weighted sum of old rows, and each of its pixels a weighted sum along
// that row.

#include <cmath>

#include "limbic/features/image_ops.h"
#include "limbic/kernels/cpu/scratch.h"
#include "limbic/kernels/error.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "limbic/features/image_resample.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace limbic::HWY_NAMESPACE {
#include "limbic/kernels/cpu/lanes-inl.h"
namespace {

constexpr hn::Rebind<std::int32_t, decltype(floats)> integers;
constexpr hn::Rebind<std::uint8_t, decltype(floats)> bytes;

/// Along one axis: new[i] = sum over t of weights[t, i] * old[sources[t, i]], where i counts each channel of a pixel.
struct Taps {
  Index count;
  Index stride;  // the new values, rounded up to whole vectors
  Index first;   // the lowest source
  Index end;     // one past the highest
  std::vector<std::int32_t> sources;
  std::vector<float> weights;
};

Taps area_taps(double start, double length, Index old_size, Index new_size, Index channels) {
  const double pitch = length / new_size;
  const double span = std::max(pitch, 1.0);
  const auto lower_edge = [&](Index i) HWY_ATTR { return start + (i + 0.5) * pitch - span / 2; };
  const auto source = [&](double pixel)
                          HWY_ATTR { return static_cast<Index>(std::clamp(pixel, 0.0, old_size - 1.0)) * channels; };

  Taps taps{.count = static_cast<Index>(std::ceil(span)) + 1, .stride = round_up(new_size * channels, lane_count)};
  taps.first = source(std::floor(lower_edge(0)));
  taps.end = source(std::floor(lower_edge(new_size - 1)) + taps.count - 1) + channels;
  taps.sources.assign(taps.count * taps.stride, taps.first);
  taps.weights.assign(taps.count * taps.stride, 0);
  for (Index i = 0; i < new_size; ++i) {
    const double low = lower_edge(i);
    for (Index t = 0; t < taps.count; ++t) {
      const double pixel = std::floor(low) + t;
      const double covered = std::min(pixel + 1, low + span) - std::max(pixel, low);
      for (Index channel = 0; channel < channels; ++channel) {
        taps.sources[t * taps.stride + i * channels + channel] = source(pixel) + channel;
        taps.weights[t * taps.stride + i * channels + channel] = std::max(covered, 0.0) / span;
      }
    }
  }
  return taps;
}

/// Values [first, end) of new row y, still at the old width.
void sum_rows(const Image& image, const Taps& down, Index y, Index first, Index end, float* row) {
  std::fill(row + first, row + end, 0.0F);
  for (Index t = 0; t < down.count; ++t) {
    const float weight = down.weights[t * down.stride + y];
    if (weight == 0) continue;
    const std::uint8_t* old = &image.pixels[down.sources[t * down.stride + y] * image.width * image.channels];
    Index i = first;
    for (; i + lane_count <= end; i += lane_count) {
      const Lanes values = hn::ConvertTo(floats, hn::PromoteTo(integers, hn::LoadU(bytes, old + i)));
      store(load(row + i) + splat(weight) * values, row + i);
    }
    for (; i < end; ++i) row[i] += weight * old[i];
  }
}

/// Writes whole vectors: across.stride values.
void sum_columns(const float* row, const Taps& across, std::uint8_t* out) {
  for (Index i = 0; i < across.stride; i += lane_count) {
    Lanes sum = splat(0);
    for (Index tap = i; tap < across.count * across.stride; tap += across.stride) {
      sum = sum + load(&across.weights[tap]) * hn::GatherIndex(floats, row, hn::LoadU(integers, &across.sources[tap]));
    }
    hn::StoreU(hn::DemoteTo(bytes, hn::NearestInt(sum)), bytes, out + i);
  }
}

}  // namespace

Image resample_box(const Image& image, const Box& box, Index width, Index height) {
  const Taps across = area_taps(box.x, box.width, image.width, width, image.channels);
  const Taps down = area_taps(box.y, box.height, image.height, height, 1);
  const Index old_length = image.width * image.channels;
  const Index new_length = width * image.channels;
  const Index end = std::min(across.first + round_up(across.end - across.first, lane_count), old_length);

  Image result{width, height, image.channels, std::vector<std::uint8_t>(height * new_length + lane_count)};
  const Scratch<float> row(old_length);
  for (Index y = 0; y < height; ++y) {
    sum_rows(image, down, y, across.first, end, row.data());
    sum_columns(row.data(), across, &result.pixels[y * new_length]);
  }
  result.pixels.resize(height * new_length);
  return result;
}

}  // namespace limbic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace limbic {

HWY_EXPORT(resample_box);

Image resample(const Image& image, const Box& box, Index width, Index height) {
  const bool box_is_usable = box.width > 0 && box.height > 0 && std::isfinite(box.right() + box.bottom());
  if (image.pixels.empty() || !box_is_usable || width < 1 || height < 1) {
    throw Error("resample: cannot make {}x{} pixels from a box of {}x{} at ({}, {}) in an image of {}x{}", width,
                height, box.width, box.height, box.x, box.y, image.width, image.height);
  }
  return HWY_DYNAMIC_DISPATCH(resample_box)(image, box, width, height);
}

}  // namespace limbic
#endif
