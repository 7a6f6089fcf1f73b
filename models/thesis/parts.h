#pragma once

#include "limbic/layers/builder.h"
#include "limbic/models/network_classifier.h"
#include "limbic/models/standardizer.h"

namespace limbic {

/// Kernel, stride, padding and pool of every convolution; initialisation; the dropout rate.
Settings layer_settings();

/// The building blocks of the thesis's networks, as the settings shape them. Each adds layers to a builder.
class ThesisParts {
 public:
  explicit ThesisParts(const Blueprint& blueprint);

  SequentialBuilder start(const Shape& input) const { return {input, blueprint_.random}; }

  /// Convolution, ReLU and max pooling, in 1-D or 2-D as the input is.
  void convolution(SequentialBuilder& net, Index filters) const;

  /// The convolutional encoder (figure 3-3): convolution, flatten, Linear and ReLU, giving `filters` values. A vector
  /// is read as a signal of one channel.
  void encoder(SequentialBuilder& net, Index filters) const;

  /// Encoders one after another, on a vector.
  Sequential encoders(Index inputs, const std::vector<Index>& filters) const;

  /// Linear and ReLU for each size.
  void mlp(SequentialBuilder& net, const std::vector<Index>& sizes) const;

  void dropout(SequentialBuilder& net) const { net.dropout(settings_.number("dropout")); }

  /// The last Linear. The softmax is left to the loss and to prediction.
  void logits(SequentialBuilder& net) const { net.linear(blueprint_.classes, {.init = init_}); }

  /// MLP, dropout and logits.
  Sequential head(Index inputs) const;

 private:
  const Blueprint& blueprint_;
  const Settings& settings_;
  Init init_;
};

Extractors::value_type sound_input(const Settings& settings);

/// The IS10 features of a window, standardised and passed through encoders.
class SoundStream : public Module {
 public:
  SoundStream(const ThesisParts& parts, const std::vector<Index>& filters);

  void prepare(const Dataset& training) { standardizer_.fit(training, "is10"); }
  Tensor operator()(const Batch& batch, const Mode& mode) const {
    return encoders_(standardizer_(batch["is10"], mode), mode);
  }
  Index outputs() const { return outputs_; }

 private:
  void declare(Members& members) override;

  Standardizer standardizer_;
  Sequential encoders_;
  Index outputs_;
};

}  // namespace limbic
