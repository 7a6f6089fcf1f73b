#pragma once

#include "limbic/layers/builder.h"
#include "limbic/models/network_classifier.h"

namespace limbic {

/// Kernel, stride, padding and pool of every convolution; initialisation; dropout; and "mlp", with these defaults.
Settings layer_settings(std::vector<Index> mlp);

/// What recurrent() reads.
Settings recurrent_settings();

/// The building blocks of the thesis's networks, as the settings shape them. Each adds layers to a builder.
class ThesisParts {
 public:
  ThesisParts(const Blueprint& blueprint);

  SequentialBuilder start(const Shape& input) const { return {input, blueprint_.random}; }

  /// Convolution, ReLU and max pooling, in 1-D or 2-D as the input is.
  void convolution(SequentialBuilder& net, Index filters) const;

  /// The convolutional encoder (figure 3-3): convolution, flatten, Linear and ReLU, giving `filters` values. A vector
  /// is read as a signal of one channel.
  void encoder(SequentialBuilder& net, Index filters) const;

  /// The recurrent layer, which reads [frames, ...] and gives its final state.
  void recurrent(SequentialBuilder& net) const;

  /// Linear and ReLU for each size.
  void mlp(SequentialBuilder& net, const std::vector<Index>& sizes) const;

  void dropout(SequentialBuilder& net) const { net.dropout(settings_.number("dropout")); }

  /// The last Linear. The softmax is left to the loss and to prediction.
  void logits(SequentialBuilder& net) const { net.linear(blueprint_.classes, {.init = init_}); }

  /// The MLP of the setting "mlp", dropout and logits.
  Sequential head(Index inputs) const;

  const Settings& settings() const { return settings_; }

 private:
  const Blueprint& blueprint_;
  const Settings& settings_;
  Init init_;
};

}  // namespace limbic
