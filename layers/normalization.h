#pragma once

#include "limbic/layers/stateless.h"
#include "limbic/tensor/ops/normalization.h"

namespace limbic {

/// Brings each sample, the values along all axes from `first_axis` on, to mean 0 and variance 1. It takes uint8 too.
class Standardize : public Apply {
 public:
  explicit Standardize(int first_axis = 1, double epsilon = 1e-5)
      : Apply("Standardize", [=](const Tensor& x) { return standardize(x, first_axis, epsilon); }) {}
};

/// y = (x - mean) / sqrt(variance + epsilon) weight + bias, for each channel of [batch, ..., channels]. Training uses
/// the batch's mean and variance, and keeps running averages of them for prediction.
class BatchNorm : public Layer {
 public:
  explicit BatchNorm(Index channels, const BatchNormOptions& options = {}) : BatchNorm(Shape{channels}, options) {}
  /// After a flatten: `features` is the shape that was flattened, which decides the order of the values in a file.
  BatchNorm(const Shape& features, const BatchNormOptions& options);

  std::string description() const override { return "BatchNorm"; }

 private:
  Tensor forward(const Tensor& x, const Mode& mode) const override;
  void declare(Members& members) override;

  Shape features_;
  BatchNormOptions options_;
  Tensor weight_, bias_;  // [channels]
  RunningStatistics running_;
  Tensor batches_;  // how many it has been trained on
};

}  // namespace limbic
