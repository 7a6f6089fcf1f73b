#pragma once

#include <functional>
#include <memory>
#include <span>

#include "limbic/models/classifier.h"
#include "limbic/models/settings.h"

namespace limbic {

/// What a new classifier is made from.
struct Blueprint {
  const Settings& settings;
  Index classes;
  Random& random;  ///< for its first weights
  Device device;
};

/// A kind of model with its settings: what `--model` names. A user's own is made the same way as the built-in ones.
struct ModelType {
  std::string name;
  std::string description;
  Settings settings;
  std::function<std::unique_ptr<Classifier>(const Blueprint&)> build;

  /// A new, untrained classifier.
  std::unique_ptr<Classifier> make(Index classes, Random random, Device device = Device::cpu) const {
    return build({settings, classes, random, device});
  }
};

/// The built-in models, with their default settings.
const std::vector<ModelType>& model_types();

/// Throws UsageError, naming the nearest, if there is none of this name.
ModelType model_type(std::string_view name, std::span<const ModelType> known = model_types());

}  // namespace limbic
