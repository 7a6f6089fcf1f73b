#pragma once

#include "limbic/layers/conv.h"
#include "limbic/layers/linear.h"
#include "limbic/layers/normalization.h"
#include "limbic/layers/recurrent.h"
#include "limbic/layers/sequential.h"
#include "limbic/layers/stateless.h"

namespace limbic {

/// Builds a Sequential, giving each layer the input size that the one before it leaves:
///
///     Sequential net = SequentialBuilder({28, 28, 1}, random)
///                          .conv2d({.filters = 16, .kernel = 3})
///                          .relu()
///                          .max_pool2d({.size = 2})
///                          .flatten()
///                          .linear(10);
///
/// Shapes here are those of one sample, without the batch. A layer that does not fit throws at once.
class SequentialBuilder {
 public:
  SequentialBuilder(const Shape& input, Random& random) : random_(&random), shape_(input) {}

  SequentialBuilder& linear(Index outputs, const LinearOptions& options = {});
  SequentialBuilder& conv1d(const ConvLayerOptions& options);
  SequentialBuilder& conv2d(const ConvLayerOptions& options);
  /// Over samples of [steps, features].
  SequentialBuilder& recurrent(const RecurrentOptions& options);

  /// Brings each sample, or inside per_frame() each frame, to mean 0 and variance 1. It takes uint8 too.
  SequentialBuilder& standardize(double epsilon = 1e-5);
  SequentialBuilder& batch_norm(const BatchNormOptions& options = {});

  SequentialBuilder& max_pool1d(const PoolOptions& options = {});
  SequentialBuilder& max_pool2d(const PoolOptions& options = {});
  SequentialBuilder& average_pool1d(const PoolOptions& options = {});
  SequentialBuilder& average_pool2d(const PoolOptions& options = {});
  SequentialBuilder& global_max_pool();
  SequentialBuilder& global_average_pool();

  SequentialBuilder& relu();
  SequentialBuilder& leaky_relu(double slope = 0.01);
  SequentialBuilder& elu();
  SequentialBuilder& silu();
  SequentialBuilder& sigmoid();
  SequentialBuilder& tanh();
  SequentialBuilder& softmax();
  SequentialBuilder& dropout(double rate);

  SequentialBuilder& flatten();
  SequentialBuilder& reshape(const Shape& shape);

  /// The layers that `build` adds to a builder for one frame run on every frame: [frames, ...] -> [frames, ...].
  SequentialBuilder& per_frame(const std::function<void(SequentialBuilder&)>& build);

  /// Any other layer, made for an input of shape().
  template <std::derived_from<Layer> Next>
  SequentialBuilder& add(Next layer) {
    return follow(sequential_.append(std::move(layer)));
  }

  /// What the layers so far give.
  const Shape& shape() const { return shape_; }
  Random& random() const { return *random_; }

  /// Hands over the layers, and leaves the builder empty.
  operator Sequential() { return std::move(sequential_); }

 private:
  /// Finds the shape after a new layer by running it on one sample.
  SequentialBuilder& follow(const Layer& layer);
  /// The shape that the last axis had before it was flattened.
  Shape features() const;
  Index channels() const { return shape_[shape_.axis(-1, "SequentialBuilder")]; }

  Random* random_;
  Sequential sequential_;
  Shape shape_;
  Shape flattened_;  // empty once a layer has mixed the flattened values
};

}  // namespace limbic
