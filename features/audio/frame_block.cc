#include "limbic/features/audio/frame_block.h"

#include <algorithm>

#include "limbic/kernels/error.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "limbic/features/audio/frame_block.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace limbic::HWY_NAMESPACE {
namespace {

#include "limbic/kernels/cpu/lanes-inl.h"

Index count_lanes() { return lane_count; }

void clip_samples(float* samples, Index count) {
  for_each_vector(count, [&](Index i, Index n) HWY_ATTR {
    store(hn::Clamp(load(samples + i, n), splat(-largest_sample), splat(largest_sample)), samples + i, n);
  });
}

void window_frames(const FrameBlock& frames, std::span<const float> window, float pre_emphasis, float* out) {
  Lanes previous = load(frames.row(0));
  for (Index n = 0; n < std::ssize(window); ++n) {
    const Lanes sample = load(frames.row(n));
    store(splat(window[n]) * (sample - splat(pre_emphasis) * previous), out + n * lane_count);
    previous = sample;
  }
}

}  // namespace
}  // namespace limbic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace limbic {

HWY_EXPORT(count_lanes);
HWY_EXPORT(clip_samples);
HWY_EXPORT(window_frames);

Index frame_lanes() { return HWY_DYNAMIC_DISPATCH(count_lanes)(); }

FrameBlock::FrameBlock(Index length, Index hop) : hop_(hop) {
  if (length < 1 || hop < 1) throw Error("FrameBlock: length and hop must be positive, not {} and {}", length, hop);
  width_ = frame_lanes() + (length - 1) / hop;
  table_.resize(std::min(hop, length) * width_);
  row_starts_.resize(length);
  for (Index n = 0; n < length; ++n) row_starts_[n] = n < hop ? n * width_ : row_starts_[n - hop] + 1;
}

void FrameBlock::load(std::span<const float> samples) {
  const Index rows = std::ssize(table_) / width_;
  for (Index column = 0; column < width_; ++column) {
    const Index present = std::clamp<Index>(std::ssize(samples) - column * hop_, 0, rows);
    for (Index n = 0; n < present; ++n) table_[n * width_ + column] = samples[column * hop_ + n];
    for (Index n = present; n < rows; ++n) table_[n * width_ + column] = 0;
  }
  HWY_DYNAMIC_DISPATCH(clip_samples)(table_.data(), std::ssize(table_));
}

void FrameBlock::apply_window(std::span<const float> window, float pre_emphasis, float* out) const {
  if (window.size() > row_starts_.size()) {
    throw Error("FrameBlock: a window of {} samples on frames of {}", window.size(), row_starts_.size());
  }
  HWY_DYNAMIC_DISPATCH(window_frames)(*this, window, pre_emphasis, out);
}

}  // namespace limbic
#endif
