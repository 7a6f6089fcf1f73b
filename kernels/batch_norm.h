#pragma once

#include <cmath>

#include "limbic/kernels/host_and_device.h"
#include "limbic/kernels/index.h"
#include "limbic/kernels/launch.h"

namespace limbic::kernels {

/// How one channel was normalised: x^ = (x - center - offset) scale. The mean is kept in two parts because one float32
/// cannot hold a large mean to within a small deviation.
struct ChannelStatistics {
  float center, offset, scale;
};

/// y = x^ weight + bias, with x^ = (x - mean) / sqrt(variance + epsilon) for each channel.
struct BatchNorm {
  Index rows, channels;
  bool training;  ///< use the mean and variance of the rows, at least two, and not the running ones
  double momentum, epsilon;
  const float* x;                 ///< [rows, channels]
  const float* weight;            ///< [channels]
  const float* bias;              ///< [channels]
  float* running_mean;            ///< [channels]
  float* running_variance;        ///< [channels]
  float* y;                       ///< [rows, channels]
  ChannelStatistics* statistics;  ///< [channels]: for the gradient

  /// Notes the mean and variance that channel c is normalised by. In training the running ones move towards them.
  LIMBIC_HOST_AND_DEVICE void use(Index c, double mean, double variance) const {
    const auto center = static_cast<float>(mean);
    statistics[c] = {center, static_cast<float>(mean - center), static_cast<float>(1 / std::sqrt(variance + epsilon))};
    if (!training) return;
    running_mean[c] += momentum * (mean - running_mean[c]);
    running_variance[c] += momentum * (variance * rows / (rows - 1) - running_variance[c]);  // the unbiased estimate
  }
};
void run(OnReference, const BatchNorm& norm);
void run(OnCpu, const BatchNorm& norm);
void run(OnCuda, const BatchNorm& norm);
Work work_of(const BatchNorm& norm);

/// dbias = sum(dy);  dweight = sum(dy x^);  dx = weight scale (dy - dbias / rows - x^ dweight / rows).
/// The last two terms of dx come through the batch's statistics, and so only in training.
struct BatchNormGradient {
  Index rows, channels;
  bool training;
  const float* x;
  const float* weight;
  const ChannelStatistics* statistics;
  const float* dy;
  float* dx;  ///< null if not wanted
  float* dweight;
  float* dbias;
};
void run(OnReference, const BatchNormGradient& norm);
void run(OnCpu, const BatchNormGradient& norm);
void run(OnCuda, const BatchNormGradient& norm);
Work work_of(const BatchNormGradient& norm);

}  // namespace limbic::kernels
