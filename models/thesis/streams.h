#pragma once

#include "limbic/models/standardizer.h"
#include "limbic/models/thesis/parts.h"

// How each modality enters the thesis's networks.

namespace limbic {

std::shared_ptr<const Extractor> sound_input(const Settings& settings);
std::shared_ptr<const Extractor> face_input(const Settings& settings);

/// "encoders", with these defaults.
Settings sound_settings(std::vector<Index> encoders);
/// What face_input() and start_faces() read.
Settings face_settings();
/// What FaceStream reads, those included.
Settings face_stream_settings();

/// A builder for the input "faces", [frames, size, size, 1], that has augmented and scaled the pixels.
SequentialBuilder start_faces(const ThesisParts& parts);

/// A window's IS10 features, standardised and passed through encoders: [batch, outputs].
class SoundStream : public Module {
 public:
  SoundStream(const ThesisParts& parts, const std::vector<Index>& encoders);

  void prepare(const Dataset& training) { standardizer_.fit(training, "is10"); }
  Tensor operator()(const Batch& batch, const Mode& mode) const;
  Index outputs() const { return outputs_; }

 private:
  void declare(Members& members) override;

  Standardizer standardizer_;
  Sequential encoders_;
  Index outputs_;
};

/// A CNN on each frame of a window, and a recurrent layer over the frames: [batch, outputs].
class FaceStream : public Module {
 public:
  explicit FaceStream(const ThesisParts& parts);

  Tensor operator()(const Batch& batch, const Mode& mode) const { return layers_(batch["faces"], mode); }
  Index outputs() const { return outputs_; }

 private:
  void declare(Members& members) override { members.module("", layers_); }

  Sequential layers_;
  Index outputs_;
};

}  // namespace limbic
