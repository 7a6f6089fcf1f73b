#include "limbic/models/thesis/streams.h"

#include <cmath>

#include "limbic/datasets/face_extractor.h"
#include "limbic/datasets/is10_extractor.h"
#include "limbic/features/audio/is10.h"
#include "limbic/layers/normalization.h"
#include "limbic/tensor/ops/elementwise.h"
#include "limbic/tensor/ops/reduce.h"

namespace limbic {
namespace {

bool reads_motion(const Settings& settings) { return settings.text("face_scaling") == "motion"; }

/// How each standardised frame differs from its window's mean. That takes away most of what a person looks like, which
/// a network learns from a few people far sooner than it learns their expressions. The rest is small, hence the gain.
Tensor motion(const Tensor& faces) {
  constexpr double gain = 4;
  const Tensor frames = standardize(faces, 2);
  return gain * (frames - mean(frames, 1, Axis::keep));
}

}  // namespace

std::shared_ptr<const Extractor> sound_input(const Settings& settings) {
  return std::make_shared<Is10Extractor>(windowing_of(settings));
}

std::shared_ptr<const Extractor> face_input(const Settings& settings) {
  return std::make_shared<FaceExtractor>(FaceOptions{.windowing = windowing_of(settings),
                                                     .frame_rate = settings.number("frame_rate"),
                                                     .size = settings.integer("face_size"),
                                                     .needs_motion = reads_motion(settings)});
}

Settings sound_settings(std::vector<Index> encoders) {
  return {{"encoders", std::move(encoders), "filters of each sound encoder", 1, 1024}};
}

Settings face_settings() {
  return {
      {"frame_rate", 25.0, "frames a second", 1, 120},
      {"face_size", Index{48}, "side of a face crop, in pixels", 8, 512},
      {.key = "face_scaling",
       .value = "motion",
       .help = "frame: standardise each frame; motion: then take away the window's mean frame",
       .choices = {"frame", "motion"}},
      {"shift", 0.0625, "in training, a window's faces move by up to this share of their size", 0, 0.5},
      {"mirror", true, "in training, half of the windows are mirrored"},
  };
}

Settings face_stream_settings() {
  const Settings own{{"filters", std::vector<Index>{32, 64, 128}, "filters of each convolution on a frame", 1, 1024}};
  return face_settings() + own + recurrent_settings();
}

SequentialBuilder start_faces(const ThesisParts& parts) {
  SequentialBuilder net = parts.start(face_input(parts.settings())->window_shape());
  const Settings& settings = parts.settings();
  net.add(
      RandomShift({std::lround(settings.number("shift") * settings.integer("face_size")), settings.flag("mirror")}));
  if (reads_motion(settings)) return std::move(net.add(Apply("Motion", motion)));
  return std::move(net.add(Standardize(2)));
}

SoundStream::SoundStream(const ThesisParts& parts, const std::vector<Index>& encoders)
    : standardizer_(is10_feature_count) {
  SequentialBuilder net = parts.start({is10_feature_count});
  for (const Index filters : encoders) parts.encoder(net, filters);
  outputs_ = net.shape()[0];
  encoders_ = net;
}

Tensor SoundStream::operator()(const Batch& batch, const Mode& mode) const {
  return encoders_(standardizer_(batch["is10"], mode), mode);
}

void SoundStream::declare(Members& members) {
  members.module("standardizer", standardizer_);
  members.module("encoders", encoders_);
}

FaceStream::FaceStream(const ThesisParts& parts) {
  SequentialBuilder net = start_faces(parts);
  net.per_frame([&](SequentialBuilder& frame) {
    for (const Index filters : parts.settings().integers("filters")) parts.convolution(frame, filters);
    frame.flatten();
  });
  parts.recurrent(net);
  outputs_ = net.shape()[0];
  layers_ = net;
}

}  // namespace limbic
