#include "limbic/models/thesis/streams.h"

#include "limbic/datasets/face_extractor.h"
#include "limbic/datasets/is10_extractor.h"
#include "limbic/features/audio/is10.h"
#include "limbic/layers/normalization.h"
#include "limbic/tensor/ops/elementwise.h"
#include "limbic/tensor/ops/reduce.h"

namespace limbic {

std::shared_ptr<const Extractor> sound_input(const Settings& settings) {
  return std::make_shared<Is10Extractor>(windowing_of(settings));
}

std::shared_ptr<const Extractor> face_input(const Settings& settings) {
  return std::make_shared<FaceExtractor>(FaceOptions{.windowing = windowing_of(settings),
                                                     .frame_rate = settings.number("frame_rate"),
                                                     .size = settings.integer("face_size")});
}

Settings sound_settings(std::vector<Index> encoders) {
  return {{"encoders", std::move(encoders), "filters of each sound encoder", 1, 1024}};
}

Settings face_settings() {
  return {
      {"frame_rate", 25.0, "frames a second", 1, 120},
      {"face_size", Index{48}, "side of a face crop, in pixels", 8, 512},
      {.key = "face_scaling", .value = "frame", .help = "", .choices = {"frame", "motion", "raw"}},
  };
}

Settings face_stream_settings() {
  const Settings own{{"filters", std::vector<Index>{32, 64, 128}, "filters of each convolution on a frame", 1, 1024}};
  return face_settings() + own + recurrent_settings();
}

SequentialBuilder start_faces(const ThesisParts& parts) {
  SequentialBuilder net = parts.start(face_input(parts.settings())->window_shape());
  if (parts.settings().text("face_scaling") == "raw") {
    net.add(Apply("Raw", [](const Tensor& x) { return cast(x, DType::float32) / 64 - 2; }));
    return net;
  }
  net.add(Standardize(2));
  if (parts.settings().text("face_scaling") == "motion") {
    net.add(Apply("Motion", [](const Tensor& x) { return (x - mean(x, 1, Axis::keep)) * 4; }));
  }
  return net;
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
