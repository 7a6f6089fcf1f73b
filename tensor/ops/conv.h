#pragma once

#include "limbic/tensor/ops/pool.h"

namespace limbic {

/// The zeros round a convolution's input: a number for each side, or one of the two rules.
struct Padding {
  enum Rule {
    given,
    same,  ///< just enough for ceil(input / stride) outputs; an odd one goes at the end
    full   ///< the kernel's reach on each side, so that every tap meets every input
  };
  constexpr Padding(Index both = 0) : amount(both) {}
  constexpr Padding(Index rows, Index columns) : amount(rows, columns) {}
  constexpr Padding(Rule chosen) : rule(chosen) {}

  Rule rule = given;
  Extent amount;
};

struct ConvOptions {
  Extent stride = 1;
  Padding padding;
  Extent dilation = 1;
  Index groups = 1;  ///< each group of filters sees only its own group of channels
};

/// x [batch, length, channels], weights [kernel, channels / groups, filters], bias [filters] or undefined
/// -> [batch, positions, filters]
Tensor conv1d(const Tensor& x, const Tensor& weights, const Tensor& bias = {}, const ConvOptions& options = {});

/// x [batch, height, width, channels], weights [kernel height, kernel width, channels / groups, filters],
/// bias [filters] or undefined -> [batch, rows, columns, filters]
Tensor conv2d(const Tensor& x, const Tensor& weights, const Tensor& bias = {}, const ConvOptions& options = {});

/// max_pool(relu(conv(...))), in 1-D or 2-D as the weights are. It is one kernel if the pool's windows neither overlap
/// nor have padding. A pool of size 1 leaves conv and ReLU.
Tensor conv_relu_max_pool(const Tensor& x, const Tensor& weights, const Tensor& bias, const ConvOptions& options,
                          const PoolOptions& pool);

}  // namespace limbic
