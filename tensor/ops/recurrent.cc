#include "limbic/tensor/ops/recurrent.h"

#include <limits>

#include "limbic/kernels/error.h"
#include "limbic/tensor/operands.h"
#include "limbic/tensor/ops/join.h"
#include "limbic/tensor/ops/matmul.h"
#include "limbic/tensor/ops/reduce.h"
#include "limbic/tensor/ops/views.h"
#include "limbic/tensor/record_several.h"

namespace limbic {
namespace {

void check_operands(const Tensor& x, const RecurrentWeights& weights, const RecurrenceOptions& options,
                    const Tensor& lengths, const RecurrentState& initial) {
  const char* op = name_of(options.cell);
  const Device device = check_floats(op, {x, weights.input, weights.state},
                                     {weights.input_bias, weights.state_bias, initial.h, initial.c});
  const Index gates = gate_count(options.cell);
  const Shape& state = weights.state.shape();
  if (state.rank() != 2 || state[0] == 0 || state[1] != gates * state[0]) {
    throw Error("{}: the state's weights are {} but must be (units, {} x units)", op, state, gates);
  }
  const Shape& input = weights.input.shape();
  if (input.rank() != 2 || input[0] == 0 || input[1] != state[1]) {
    throw Error("{}: the input's weights are {} but must be (features, {})", op, input, state[1]);
  }
  if (x.rank() != 3 || x.size(2) != input[0]) {
    throw Error("{}: input is {} but must be (batch, steps, {} features)", op, x.shape(), input[0]);
  }
  check_shape(op, "the input's bias", weights.input_bias, {state[1]});
  check_shape(op, "the state's bias", weights.state_bias, {state[1]});
  check_shape(op, "the initial h", initial.h, {x.size(0), state[0]});
  check_shape(op, "the initial c", initial.c, {x.size(0), state[0]});
  if (initial.c.defined() && options.cell != Cell::lstm) throw Error("{}: only an LSTM has an initial c", op);
  if (lengths.defined()) check_indices(op, "the tensor of lengths", lengths, device);
  check_shape(op, "the tensor of lengths", lengths, {x.size(0)});
  if (!(options.clip >= 0)) throw Error("{}: clip must be 0 (none) or more, not {}", op, options.clip);
}

/// One call's operands and what its gradient needs. All steps of all sequences are the rows of one matrix.
struct Pass {
  RecurrenceOptions options;
  Index batch, steps, units;
  Tensor x;
  RecurrentWeights weights;
  Tensor lengths;
  Tensor gates, h_before, kept;  // see kernels::Recurrence

  Tensor rows(const Tensor& values) const { return reshape(values.detach(), {batch * steps, values.size(2)}); }
  kernels::Sequences sequences() const { return {batch, steps, lengths.data<std::int32_t>(), options.reverse}; }

  /// The kernels change states in place, so they get copies.
  RecurrentState own_copy(const RecurrentState& state) const {
    const auto copy = [&](const Tensor& given) {
      return given.defined() ? given.clone() : Tensor::zeros({batch, units}, DType::float32, x.device());
    };
    return {copy(state.h), options.cell == Cell::lstm ? copy(state.c) : Tensor()};
  }

  /// dU = h^T d, except in a GRU's candidate: there r scales h, or the product.
  Tensor state_weights_gradient(const Tensor& d) const {
    const Tensor h = transpose(h_before);
    if (options.cell == Cell::lstm) return matmul(h, d);
    const Tensor candidate =
        options.cell == Cell::gru ? matmul(transpose(kept), slice(d, 1, {2 * units})) : matmul(h, kept);
    return concatenate({matmul(h, slice(d, 1, {0, 2 * units})), candidate});
  }

  /// With d the gradient of the gates' pre-activations:  dx = d W^T,  dW = x^T d,  db = the sum of d's rows
  Gradients gradients(const RecurrentResult& dy) const {
    const RecurrentState dstate = own_copy(dy.state);
    const float clip = options.clip > 0 ? static_cast<float>(options.clip) : std::numeric_limits<float>::infinity();
    launch(x.device(), kernels::RecurrenceGradient{options.cell, units, sequences(), clip, weights.state.data(),
                                                   h_before.data(), contiguous(dy.sequence).data(), gates.data(),
                                                   kept.data(), dstate.h.data(), dstate.c.data()});
    const Tensor& d = gates;
    const Tensor dbias =
        weights.input_bias.requires_grad() || weights.state_bias.requires_grad() ? sum(d, 0) : Tensor();
    const bool biases_differ = options.cell == Cell::gru_reset_after && weights.state_bias.requires_grad();
    return {x.requires_grad() ? reshape(matmul(d, transpose(weights.input)), x.shape()) : Tensor(),
            weights.input.requires_grad() ? matmul(transpose(rows(x)), d) : Tensor(),
            weights.state.requires_grad() ? state_weights_gradient(d) : Tensor(),
            dbias,
            biases_differ ? concatenate({slice(dbias, 0, {0, 2 * units}), sum(kept, 0)}) : dbias,
            dstate.h,
            dstate.c};
  }
};

}  // namespace

RecurrentResult recurrence(const Tensor& x, const RecurrentWeights& weights, const RecurrenceOptions& options,
                           const Tensor& lengths, const RecurrentState& initial) {
  check_operands(x, weights, options, lengths, initial);
  const RecurrentWeights w{weights.input, contiguous(weights.state), weights.input_bias,
                           contiguous(weights.state_bias)};
  Pass pass{options, x.size(0), x.size(1), w.state.size(0), contiguous(x), w, contiguous(lengths)};
  pass.gates = linear(pass.rows(pass.x), w.input.detach(), w.input_bias.detach());
  const auto inputs = {pass.x, w.input, w.state, w.input_bias, w.state_bias, initial.h, initial.c};
  if (needs_gradient(inputs)) {
    pass.h_before = empty_beside(x, {pass.batch * pass.steps, pass.units});
    pass.kept = empty_beside(x, pass.h_before.shape());
  }
  const RecurrentState state = pass.own_copy(initial);
  const Tensor sequence = options.sequence ? empty_beside(x, {pass.batch, pass.steps, pass.units}) : Tensor();
  launch(x.device(), kernels::Recurrence{options.cell, pass.units, pass.sequences(), w.state.data(),
                                         w.state_bias.data(), pass.gates.data(), state.h.data(), state.c.data(),
                                         sequence.data(), pass.h_before.data(), pass.kept.data()});

  const std::vector<Tensor> y = record_several({sequence, state.h, state.c}, inputs, [pass](const Gradients& dy) {
    return pass.gradients({dy[0], {dy[1], dy[2]}});
  });
  return {y[0], {y[1], y[2]}};
}

}  // namespace limbic
