#pragma once

#include "limbic/models/model_type.h"

namespace limbic {

struct Prediction {
  std::string label;
  std::vector<float> probabilities;  ///< in the order of the model's classes
  Warnings warnings;
};

/// A trained classifier with all that it needs to label new recordings. One safetensors file holds it.
struct Model {
  ModelType type;
  std::vector<std::string> classes;
  std::unique_ptr<Classifier> classifier;
  std::vector<std::string> subjects;  ///< those it was trained on
  bool generated = false;             ///< it was trained on generated data

  /// Throws FileError if the recording cannot be used. Threads may call this at once.
  Prediction predict(const Source& source) const;
  Prediction predict(const Path& file, TimeSpan span = {}) const { return predict(Source{.path = file, .span = span}); }

  /// Writes atomically. `run` names the run that made it (train/run_files.h).
  void save(const Path& file, const std::string& run = "") const;
  /// Throws FileError if the file is damaged, or is no model of one of the `known` types.
  static Model load(const Path& file, Device device = Device::cpu, std::span<const ModelType> known = model_types());
};

}  // namespace limbic
