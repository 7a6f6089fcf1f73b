#pragma once

#include <concepts>
#include <memory>
#include <vector>

#include "limbic/layers/layer.h"

namespace limbic {

/// Layers one after another, named 0, 1, 2, ... Conv, ReLU, MaxPool runs as one kernel, as do Conv, ReLU and
/// Linear, ReLU; the results are the same. SequentialBuilder makes one and works out the sizes.
class Sequential : public Layer {
 public:
  template <std::derived_from<Layer> Next>
  const Layer& append(Next layer) {
    return *layers_.emplace_back(std::make_unique<Next>(std::move(layer)));
  }

  std::string description() const override { return ""; }

 private:
  Tensor forward(const Tensor& x, const Mode& mode) const override;
  void declare(Members& members) override;

  /// The layer at `position` if there is one and it is of this kind, else null.
  template <class Kind>
  const Kind* layer_at(std::size_t position) const;
  /// Runs the layer at `position` on x, with as many more as fuse into it, and returns how many that was.
  std::size_t run_fused(std::size_t position, Tensor& x, const Mode& mode) const;

  std::vector<std::unique_ptr<Layer>> layers_;
};

/// Runs a layer on each frame of a sequence, as one large batch: [batch, frames, ...] -> [batch, frames, ...].
class PerFrame : public Layer {
 public:
  template <std::derived_from<Layer> Inner>
  explicit PerFrame(Inner layer) : layer_(std::make_unique<Inner>(std::move(layer))) {}

  std::string description() const override { return ""; }

 private:
  Tensor forward(const Tensor& x, const Mode& mode) const override;
  void declare(Members& members) override { members.module("", *layer_); }

  std::unique_ptr<Layer> layer_;
};

}  // namespace limbic
