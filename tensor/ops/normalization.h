#pragma once

#include "limbic/tensor/tensor.h"

namespace limbic {

/// y = (x - mean) / sqrt(variance + epsilon), with the mean and variance of each sample: the values along all axes from
/// `first_axis` on. x is float32 or uint8.
Tensor standardize(const Tensor& x, int first_axis = 1, double epsilon = 1e-5);

struct BatchNormOptions {
  double momentum = 0.1;  ///< the share of each new batch in the running statistics
  double epsilon = 1e-5;
};

struct RunningStatistics {
  Tensor mean, variance;  ///< [channels], contiguous
};

enum class NormalizeBy {
  batch,   ///< and move the running statistics, in place, towards its mean and unbiased variance
  running  ///< and change nothing
};

/// y = (x - mean) / sqrt(variance + epsilon) weight + bias, for each channel of x [batch, ..., channels].
Tensor batch_norm(const Tensor& x, const Tensor& weight, const Tensor& bias, const RunningStatistics& running,
                  NormalizeBy source, const BatchNormOptions& options = {});

}  // namespace limbic
