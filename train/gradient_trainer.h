#pragma once

#include "limbic/models/classifier.h"

namespace limbic {

/// The gradient loop: shuffled batches of windows, epoch after epoch, as network_settings() direct. It reports one
/// task, "training". It throws if the loss stops being finite, and warns if it does not fall.
class GradientTrainer : public NetworkTrainer {
 public:
  FitReport train(Network& network, const Settings& settings, const Dataset& data,
                  const FitContext& context) const override;
};

}  // namespace limbic
