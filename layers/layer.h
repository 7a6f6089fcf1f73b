#pragma once

#include <functional>
#include <string>

#include "limbic/layers/module.h"

namespace limbic {

class Layer;
class Noise;

/// What a forward pass is for. The default predicts: it changes nothing, so threads can share a network.
struct Mode {
  using Observer = std::function<void(const Layer& layer, const Tensor& x, const Tensor& y)>;

  /// Dropout draws from `noise`, and batch norm learns from the batch.
  static Mode training(Noise& noise) { return {.noise = &noise}; }
  bool is_training() const { return noise != nullptr; }

  Noise* noise = nullptr;
  Observer observer;  ///< if set, it sees every layer's input and output, and so no layers are fused
};

/// A module with one input and one output, both with the batch first.
class Layer : public Module {
 public:
  Tensor operator()(const Tensor& x, const Mode& mode = {}) const;

  /// For summaries: "Linear 64". Empty for a layer that only holds others.
  virtual std::string description() const { return "Layer"; }
  /// Twice the multiply-adds of its matrix products, in a pass from x to y.
  virtual Index flops(const Shape& /*x*/, const Shape& /*y*/) const { return 0; }

 private:
  virtual Tensor forward(const Tensor& x, const Mode& mode) const = 0;
};

}  // namespace limbic
