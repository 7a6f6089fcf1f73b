#pragma once

#include <memory>

#include "limbic/models/network.h"
#include "limbic/models/settings.h"
#include "limbic/optim/optimizer.h"
#include "limbic/tensor/ops/dropout.h"
#include "limbic/tensor/replayer.h"

namespace limbic {

/// One step of gradient descent: forward, cross-entropy, backward, update. It reads no value on the host, so on a GPU
/// it is recorded for each shape of batch and then replayed; see Replayer.
class TrainingStep {
 public:
  /// The settings are network_settings(). `class_weights` may be undefined.
  TrainingStep(Network& network, const Settings& settings, Random random, const Tensor& class_weights = {});

  /// Both on the network's device, from before the update.
  struct Result {
    Tensor loss;
    Tensor logits;
  };
  Result operator()(const Batch& batch);

  Optimizer& optimizer() { return *optimizer_; }

 private:
  Result descend(const Batch& batch);

  Network& network_;
  Device device_;
  std::unique_ptr<Optimizer> optimizer_;
  Noise noise_;
  Tensor class_weights_;
  double clip_norm_;
  Replayer replayer_{device_};
};

}  // namespace limbic
