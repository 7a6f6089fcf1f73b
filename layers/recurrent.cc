#include "limbic/layers/recurrent.h"

#include "limbic/tensor/operands.h"
#include "limbic/tensor/ops/join.h"
#include "limbic/tensor/ops/views.h"

namespace limbic {
namespace {

RecurrentWeights new_weights(Index inputs, const RecurrentOptions& options, Random& random) {
  const Index units = options.units;
  const Index gates = gate_count(options.cell);
  const auto each_gate = [&](Index rows, Init init) {
    std::vector<Tensor> parts(gates);
    for (Tensor& part : parts) part = initial_weights({rows, units}, init, random).detach();
    return concatenate(parts).as_parameter();
  };
  const Tensor bias = Tensor::zeros({gates * units});
  // An LSTM that starts with its forget gate open passes gradients far back from the first step on.
  if (options.cell == Cell::lstm) slice(bias, 0, {units, 2 * units}).assign(Tensor::full({}, 1));
  return {each_gate(inputs, options.init), each_gate(units, Init::orthogonal), bias.as_parameter(),
          options.cell == Cell::gru ? Tensor() : Tensor::zeros(bias.shape()).as_parameter()};
}

}  // namespace

Recurrent::Recurrent(const Shape& features, const RecurrentOptions& options, Random& random)
    : features_(features), options_(options) {
  const char* op = name_of(options.cell);
  if (features.count() < 1 || options.units < 1 || options.layers < 1) {
    throw Error("{}: inputs, units and layers must be at least 1, not {}, {} and {}", op, features.count(),
                options.units, options.layers);
  }
  if (!(options.clip >= 0)) throw Error("{}: clip must be 0 (none) or more, not {}", op, options.clip);
  for (Index n = 0; n < options.layers * directions(); ++n) {
    weights_.push_back(
        new_weights(n < directions() ? features.count() : directions() * options.units, options, random));
  }
}

std::vector<RecurrentResult> Recurrent::passes(const Tensor& x, const Tensor& lengths, const RecurrentState& initial,
                                               RecurrentOutput wanted) const {
  std::vector<RecurrentResult> results;
  for (Index layer = 0; layer < options_.layers; ++layer) {
    const Tensor input = layer == 0 ? x : joined(results, RecurrentOutput::sequence);
    for (Index direction = 0; direction < directions(); ++direction) {
      const Index n = std::ssize(results);
      const auto own = [n](const Tensor& states) { return states.defined() ? select(states, 0, n) : Tensor(); };
      const RecurrenceOptions options{.cell = options_.cell,
                                      .reverse = direction == 1 || options_.direction == Direction::backward,
                                      .clip = options_.clip,
                                      .sequence = wanted == RecurrentOutput::sequence || layer + 1 < options_.layers};
      results.push_back(recurrence(input, weights_[n], options, lengths, {own(initial.h), own(initial.c)}));
    }
  }
  return results;
}

Tensor Recurrent::joined(const std::vector<RecurrentResult>& results, RecurrentOutput wanted) const {
  std::vector<Tensor> parts;
  for (auto result = results.end() - directions(); result != results.end(); ++result) {
    parts.push_back(wanted == RecurrentOutput::sequence ? result->sequence : result->state.h);
  }
  return parts.size() == 1 ? parts[0] : concatenate(parts);
}

Tensor Recurrent::output(const Tensor& x, const Tensor& lengths) const {
  return joined(passes(x, lengths, {}, options_.output), options_.output);
}

RecurrentResult Recurrent::run(const Tensor& x, const Tensor& lengths, const RecurrentState& initial) const {
  if (x.rank() == 3) {  // otherwise the op says what is wrong with x
    const Shape states{std::ssize(weights_), x.size(0), options_.units};
    check_shape(name_of(options_.cell), "the initial h (layers x directions, batch, units)", initial.h, states);
    check_shape(name_of(options_.cell), "the initial c (layers x directions, batch, units)", initial.c, states);
  }
  const std::vector<RecurrentResult> results = passes(x, lengths, initial, RecurrentOutput::sequence);
  std::vector<Tensor> h, c;
  for (const RecurrentResult& result : results) {
    h.push_back(result.state.h);
    c.push_back(result.state.c);
  }
  return {joined(results, RecurrentOutput::sequence), {stack(h), options_.cell == Cell::lstm ? stack(c) : Tensor()}};
}

std::string Recurrent::description() const {
  std::string text = fmt::format("{} {}", options_.cell == Cell::lstm ? "LSTM" : "GRU", options_.units);
  if (options_.cell == Cell::gru_reset_after) text += ", reset after";
  if (options_.layers > 1) text += fmt::format(", {} layers", options_.layers);
  if (options_.direction == Direction::backward) text += ", backward";
  if (options_.direction == Direction::both) text += ", bidirectional";
  return text;
}

Index Recurrent::flops(const Shape& x, const Shape& /*y*/) const {
  Index per_step = 0;
  for (const RecurrentWeights& weights : weights_) per_step += weights.input.count() + weights.state.count();
  return 2 * x[0] * x[1] * per_step;
}

void Recurrent::declare(Members& members) {
  // The same numbers mean something else in the other GRU, so one's file must not fit the other.
  const char* prefix = options_.cell == Cell::gru ? "reset_before_" : "";
  const Index width = gate_count(options_.cell) * options_.units;
  for (Index n = 0; n < std::ssize(weights_); ++n) {
    const auto name = [&](const char* role) {
      return fmt::format("{}{}_l{}{}", prefix, role, n / directions(), n % directions() == 1 ? "_reverse" : "");
    };
    RecurrentWeights& weights = weights_[n];
    const Shape inputs = n < directions() ? features_ : Shape{weights.input.size(0)};
    members.parameter(name("weight_ih"), weights.input, StoredLayout::dense(inputs, width));
    members.parameter(name("weight_hh"), weights.state, StoredLayout::dense({options_.units}, width));
    members.parameter(name("bias_ih"), weights.input_bias);
    members.parameter(name("bias_hh"), weights.state_bias);
  }
}

}  // namespace limbic
