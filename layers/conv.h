#pragma once

#include "limbic/layers/init.h"
#include "limbic/layers/layer.h"
#include "limbic/tensor/ops/conv.h"

namespace limbic {

struct ConvLayerOptions {
  Index filters = 0;
  Extent kernel = 3;
  Extent stride = 1;
  Padding padding;
  Extent dilation = 1;
  Index groups = 1;
  bool bias = true;
  Init init = Init::glorot;
};

/// y[p, f] = b[f] + sum over taps k and channels c of x[p stride + k dilation - padding, c] W[k, c, f]
class Conv : public Layer {
 public:
  /// This layer, a ReLU and max pooling, in one kernel where the pool allows.
  Tensor with_relu_max_pool(const Tensor& x, const PoolOptions& pool) const;

  int dimensions() const { return weights_.rank() - 2; }
  std::string description() const override;
  Index flops(const Shape& /*x*/, const Shape& y) const override { return 2 * weights_.count() * (y.count() / y[-1]); }

 protected:
  Conv(int dimensions, Index channels, const ConvLayerOptions& options, Random& random);

 private:
  Tensor forward(const Tensor& x, const Mode& mode) const override;
  void declare(Members& members) override;

  ConvOptions options_;
  Tensor weights_;  // [kernel..., channels / groups, filters]
  Tensor bias_;     // [filters]
};

/// [batch, length, channels] -> [batch, positions, filters]
class Conv1D : public Conv {
 public:
  Conv1D(Index channels, const ConvLayerOptions& options, Random& random) : Conv(1, channels, options, random) {}
};

/// [batch, height, width, channels] -> [batch, rows, columns, filters]
class Conv2D : public Conv {
 public:
  Conv2D(Index channels, const ConvLayerOptions& options, Random& random) : Conv(2, channels, options, random) {}
};

}  // namespace limbic
