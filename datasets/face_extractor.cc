#include "limbic/datasets/face_extractor.h"

#include <algorithm>
#include <cmath>

#include "limbic/datasets/face_scan.h"

namespace limbic {
namespace {

constexpr int version = 1;  // of everything from the decoded frames to the track
constexpr Index largest_crop = 1024;
constexpr double most_steps = 1e6;

/// For each frame, the row of the nearest frame with a face; the earlier of two equally near.
std::vector<std::int32_t> nearest_rows(const std::vector<Index>& face_frames, Index frame_count) {
  std::vector<std::int32_t> rows(frame_count);
  std::int32_t row = 0;
  for (Index frame = 0; frame < frame_count; ++frame) {
    if (row + 1 < std::ssize(face_frames) && face_frames[row + 1] - frame < frame - face_frames[row]) ++row;
    rows[frame] = row;
  }
  return rows;
}

/// A fault in the detector's own file is no FileError here, which would only put the clip down as unusable.
const FaceDetector& usable_detector(std::string_view name) {
  try {
    return face_detector(name);
  } catch (const FileError& error) {
    throw Error("{}", error.what());
  }
}

Tensor cut_windows(const std::vector<Index>& face_frames, Index frame_count, Index steps, double frames_per_hop) {
  const auto first_frame = [&](Index window) { return std::lround(window * frames_per_hop); };
  const auto faces_in = [&](Index window) {
    return std::ranges::lower_bound(face_frames, first_frame(window) + steps) -
           std::ranges::lower_bound(face_frames, first_frame(window));
  };
  const auto count = static_cast<Index>(std::max<Index>(frame_count - steps, 0) / frames_per_hop + 1e-9) + 1;
  Index best = 0;
  for (Index window = 1; window < count; ++window) {
    if (faces_in(window) > faces_in(best)) best = window;
  }

  const std::vector<std::int32_t> rows = nearest_rows(face_frames, frame_count);
  std::vector<std::int32_t> windows(count * steps, -1);
  for (Index window = 0; window < count; ++window) {
    if (window != best && 2 * faces_in(window) < steps) continue;
    for (Index step = 0; step < steps; ++step) {
      windows[window * steps + step] = rows[std::min(first_frame(window) + step, frame_count - 1)];
    }
  }
  return Tensor::from({count, steps}, windows);
}

}  // namespace

FaceExtractor::FaceExtractor(FaceOptions options) : options_(std::move(options)) {
  check_detector_name(options_.detector);
  const auto [length, hop] = options_.windowing;
  const double rate = options_.frame_rate;
  const bool window_fits = rate > 0 && length * rate >= 0.5 && length * rate <= most_steps;
  if (!window_fits) {
    throw UsageError("faces: a window of {} s at {} frames a second must hold 1 to {} frames", length, rate,
                     most_steps);
  }
  if (hop < 0.001 || !std::isfinite(hop)) throw UsageError("faces: the hop is {} s but must be at least 0.001", hop);
  if (options_.size < 1 || options_.size > largest_crop) {
    throw UsageError("faces: the size is {} but must be 1 to {} pixels", options_.size, largest_crop);
  }
}

std::string FaceExtractor::identity() const {
  return fmt::format("faces version {}, {}, {} pixels, {} frames a second, windows of {} s every {} s{}", version,
                     options_.detector, options_.size, options_.frame_rate, options_.windowing.length,
                     options_.windowing.hop, options_.needs_motion ? ", moving" : "");
}

Shape FaceExtractor::window_shape() const {
  return {std::lround(options_.windowing.length * options_.frame_rate), options_.size, options_.size, 1};
}

Track FaceExtractor::extract(const Source& source) const {
  const Index size = options_.size;
  FollowedFace followed = follow_face(source.path, usable_detector(options_.detector),
                                      {.frame_rate = options_.frame_rate, .span = source.span}, size);
  const Index frame_count = std::ssize(followed.frames);
  std::vector<Index> face_frames;
  for (Index frame = 0; frame < frame_count; ++frame) {
    if (followed.frames[frame].face) face_frames.push_back(frame);
  }
  if (face_frames.empty()) throw FileError(source.path, "no face was found");
  const auto crop = [&](Index frame) -> const auto& { return followed.frames[frame].face->crop.pixels; };
  if (options_.needs_motion &&
      std::ranges::all_of(face_frames, [&](Index frame) { return crop(frame) == crop(face_frames[0]); })) {
    throw FileError(
        source.path,
        "its face is a still picture, but the model reads motion (one trained with face_scaling=frame does not)");
  }

  const Tensor rows = Tensor::empty({std::ssize(face_frames), size, size, 1}, DType::uint8);
  auto* next = rows.data<std::uint8_t>();
  for (const Index frame : face_frames) next = std::ranges::copy(crop(frame), next).out;
  return {
      .rows = rows,
      .windows = cut_windows(face_frames, frame_count, window_shape()[0], options_.windowing.hop * options_.frame_rate),
      .duration = frame_count / options_.frame_rate,
      .warnings = std::move(followed.warnings)};
}

}  // namespace limbic
