#pragma once

#include <functional>
#include <utility>

#include "limbic/layers/layer.h"
#include "limbic/tensor/ops/pool.h"
#include "limbic/tensor/ops/shift.h"

// Layers without parameters.

namespace limbic {

/// Any function of a tensor as a layer: Apply("Tanh", limbic::tanh).
class Apply : public Layer {
 public:
  using Function = std::function<Tensor(const Tensor&)>;
  Apply(std::string description, Function function)
      : description_(std::move(description)), function_(std::move(function)) {}

  std::string description() const override { return description_; }

 private:
  Tensor forward(const Tensor& x, const Mode& /*mode*/) const override { return function_(x); }

  std::string description_;
  Function function_;
};

/// ReLU and MaxPool have types of their own so that Sequential can fuse them into the layer before.
class ReLU final : public Apply {
 public:
  ReLU();
};

class MaxPool final : public Apply {
 public:
  MaxPool(int dimensions, const PoolOptions& options);

  int dimensions() const { return dimensions_; }
  const PoolOptions& options() const { return options_; }

 private:
  int dimensions_;
  PoolOptions options_;
};

/// In training, zeroes each value with probability `rate` and scales the others up. Otherwise it does nothing.
class Dropout : public Layer {
 public:
  explicit Dropout(double rate);

  std::string description() const override;

 private:
  Tensor forward(const Tensor& x, const Mode& mode) const override;

  double rate_;
};

/// In training, moves and mirrors each sample's pictures at random. Otherwise it does nothing.
class RandomShift : public Layer {
 public:
  explicit RandomShift(const ShiftOptions& options) : options_(options) {}

  std::string description() const override;

 private:
  Tensor forward(const Tensor& x, const Mode& mode) const override {
    return mode.is_training() ? random_shift(x, options_, *mode.noise) : x;
  }

  ShiftOptions options_;
};

}  // namespace limbic
