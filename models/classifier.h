#pragma once

#include <optional>
#include <string>
#include <vector>

#include "limbic/datasets/dataset.h"
#include "limbic/datasets/progress.h"
#include "limbic/tensor/random.h"
#include "limbic/tensor/safetensors.h"

namespace limbic {

class Network;
class Settings;

/// Losses and accuracies are means over windows. Those of training are taken on the way, with dropout on.
struct Epoch {
  double loss = 0;
  double accuracy = 0;
  std::optional<double> validation_loss, validation_accuracy;
};

/// How fitting went.
struct FitReport {
  std::vector<Epoch> epochs;  ///< empty for a classifier that has none
  Warnings warnings;
};

struct FitContext;

/// Trains a network. Models only say what is to be trained; the loop that does it is train/gradient_trainer.h.
class NetworkTrainer {
 public:
  virtual ~NetworkTrainer() = default;
  virtual FitReport train(Network& network, const Settings& settings, const Dataset& data,
                          const FitContext& context) const = 0;
};

/// What a run lends to a classifier while it fits.
struct FitContext {
  const NetworkTrainer& trainer;
  Random random;  ///< all chance in fitting comes from here
  Progress progress;
};

struct LayerSummary {
  std::string name;         ///< as in the model file: "encoder.0"
  std::string description;  ///< "Linear 64"
  Shape output;             ///< for one window
  Index parameters = 0;
  Index flops = 0;  ///< for one window, forward: twice the multiply-adds
};

/// Anything that learns to tell clips apart. Cross-validation, evaluation and model files know models only as this.
class Classifier {
 public:
  virtual ~Classifier() = default;

  /// What it needs extracted from each clip. A dataset that it is given may hold more.
  virtual Extractors inputs() const = 0;

  /// Learns from `training` alone: scaling, selection and stopping too.
  virtual FitReport fit(const Dataset& training, const FitContext& context) = 0;

  /// [clips, classes] on the CPU; each row adds up to 1. Threads may call this at once.
  virtual Tensor probabilities(const Dataset& data) const = 0;

  /// All that fit() has learnt, and its way back in.
  virtual NamedTensors state() const = 0;
  virtual void load_state(const NamedTensors& state) = 0;

  virtual std::vector<LayerSummary> summary() const { return {}; }
};

}  // namespace limbic
