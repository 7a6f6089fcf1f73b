#pragma once

#include <vector>

#include "limbic/layers/init.h"
#include "limbic/layers/layer.h"
#include "limbic/tensor/ops/recurrent.h"

namespace limbic {

/// With `both`, a forward and a backward pass have weights of their own, and their outputs lie side by side.
enum class Direction { forward, backward, both };

enum class RecurrentOutput {
  sequence,    ///< [batch, steps, directions x units]
  final_state  ///< [batch, directions x units]: the last layer's h after each direction's last step
};

struct RecurrentOptions {
  Cell cell = Cell::gru;
  Index units = 0;
  Index layers = 1;  ///< each reads the sequence of the one before
  Direction direction = Direction::forward;
  double clip = 0;  ///< limits each gradient of a gate's pre-activation to [-clip, clip], at each step; 0: no limit
  RecurrentOutput output = RecurrentOutput::sequence;
  Init init = Init::glorot;  ///< of each gate's input weights; its recurrent weights start orthogonal
};

/// GRU or LSTM layers over [batch, steps, features]. With s for the sigmoid, and each gate's own W, U, b and b':
///
///     gru              r, z = s(x W + h U + b)          n = tanh(x W + (r h) U + b)        h' = (1 - z) h + z n
///     gru_reset_after  r, z = s(x W + b + h U + b')     n = tanh(x W + b + r (h U + b'))   h' = (1 - z) n + z h
///     lstm             i, f, o = s(x W + b + h U + b')  g = tanh(x W + b + h U + b')       c' = f c + i g
///                                                                                          h' = o tanh(c')
class Recurrent : public Layer {
 public:
  Recurrent(Index inputs, const RecurrentOptions& options, Random& random)
      : Recurrent(Shape{inputs}, options, random) {}
  /// After a flatten: `features` is the shape that was flattened, which decides the order of the inputs in a file.
  Recurrent(const Shape& features, const RecurrentOptions& options, Random& random);

  /// The sequence and the final states, whatever the `output` option. `lengths` is int32 [batch]. States are
  /// [layers x directions, batch, units], a layer's forward one first.
  RecurrentResult run(const Tensor& x, const Tensor& lengths = {}, const RecurrentState& initial = {}) const;
  /// What the `output` option asks for, on sequences of unequal length.
  Tensor output(const Tensor& x, const Tensor& lengths) const;

  std::string description() const override;
  Index flops(const Shape& x, const Shape& y) const override;

 private:
  Tensor forward(const Tensor& x, const Mode& /*mode*/) const override { return output(x, {}); }
  void declare(Members& members) override;

  Index directions() const { return options_.direction == Direction::both ? 2 : 1; }
  /// The result of each layer and direction.
  std::vector<RecurrentResult> passes(const Tensor& x, const Tensor& lengths, const RecurrentState& initial,
                                      RecurrentOutput wanted) const;
  /// What the last layer so far gives, with its directions side by side.
  Tensor joined(const std::vector<RecurrentResult>& results, RecurrentOutput wanted) const;

  Shape features_;
  RecurrentOptions options_;
  std::vector<RecurrentWeights> weights_;  // [layers x directions]
};

}  // namespace limbic
