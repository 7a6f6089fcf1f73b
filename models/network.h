#pragma once

#include "limbic/datasets/dataset.h"
#include "limbic/layers/layer.h"
#include "limbic/tensor/random.h"

namespace limbic {

/// A neural network that classifies windows.
class Network : public Module {
 public:
  /// The logits, [batch, classes].
  virtual Tensor forward(const Batch& batch, const Mode& mode) const = 0;

  /// Learns what comes before gradient descent, such as input statistics, from the training clips.
  virtual void prepare(const Dataset& /*training*/) {}

  Device device() const { return parameters().at(0).device(); }

  /// The logits of all of a dataset's windows, [windows, classes], on the CPU.
  Tensor predict(const Dataset& data) const;
};

/// The same batch on a device.
Batch on_device(Batch batch, Device device);

/// `size` windows of random values in the extractors' shapes, with random labels.
Batch random_batch(const Extractors& inputs, Index size, Index classes, Random random);

}  // namespace limbic
