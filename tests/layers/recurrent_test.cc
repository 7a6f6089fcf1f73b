#include "limbic/nn.h"
#include "limbic/tensor/storage.h"
#include "tests/support/tensors.h"

namespace limbic {
namespace {

constexpr Cell cells[] = {Cell::gru, Cell::gru_reset_after, Cell::lstm};
constexpr float tolerance = 2e-5F;

std::string prefix_of(Cell cell) { return cell == Cell::gru ? "reset_before_" : ""; }

/// x itself, with its gradient clipped on the way back.
Tensor clip_gradient(const Tensor& x, double clip) {
  return record(x, {x}, [clip](const Tensor& dy) { return Gradients{clip > 0 ? clamp(dy, -clip, clip) : dy}; });
}

/// The documented equations in ordinary ops, a sequence and a step at a time, on a layer's stored tensors.
class Equations {
 public:
  Equations(const RecurrentOptions& options, const NamedTensors& stored) : options_(options) {
    for (const auto& [name, tensor] : stored) parameters[name] = tensor.as_parameter();
  }

  RecurrentResult run(Tensor x, const std::vector<std::int32_t>& lengths, const RecurrentState& initial) const {
    std::vector<Tensor> h, c;
    for (Index layer = 0; layer < options_.layers; ++layer) {
      std::vector<Tensor> sequences;
      for (Index second = 0; second < (options_.direction == Direction::both ? 2 : 1); ++second) {
        const Index n = std::ssize(h);
        const RecurrentResult result = pass(x, lengths, {select(initial.h, 0, n), select(initial.c, 0, n)},
                                            fmt::format("_l{}{}", layer, second == 1 ? "_reverse" : ""),
                                            second == 1 || options_.direction == Direction::backward);
        sequences.push_back(result.sequence);
        h.push_back(result.state.h);
        c.push_back(result.state.c);
      }
      x = concatenate(sequences);
    }
    return {x, {stack(h), stack(c)}};
  }

  NamedTensors parameters;

 private:
  RecurrentResult pass(const Tensor& x, const std::vector<std::int32_t>& lengths, const RecurrentState& initial,
                       const std::string& suffix, bool reverse) const {
    std::vector<Tensor> sequences, h, c;
    for (Index row = 0; row < x.size(0); ++row) {
      RecurrentState state{select(initial.h, 0, row), select(initial.c, 0, row)};
      std::vector<Tensor> outputs(x.size(1), Tensor::zeros({options_.units}));
      for (Index n = 0; n < lengths[row]; ++n) {
        const Index t = reverse ? lengths[row] - 1 - n : n;
        state = step(select(select(x, 0, row), 0, t), state, suffix);
        outputs[t] = state.h;
      }
      sequences.push_back(stack(outputs));
      h.push_back(state.h);
      c.push_back(state.c);
    }
    return {stack(sequences), {stack(h), stack(c)}};
  }

  RecurrentState step(const Tensor& x, const RecurrentState& state, const std::string& suffix) const {
    const auto product = [&](const std::string& side, Index gate, const Tensor& v) {
      const Range rows{gate * options_.units, (gate + 1) * options_.units};
      const auto of_gate = [&](const std::string& role) {
        return slice(parameters.at(prefix_of(options_.cell) + role + side + suffix), 0, rows);
      };
      const Tensor y = matmul(of_gate("weight_"), v);
      return options_.cell == Cell::gru && side == "hh" ? y : y + of_gate("bias_");
    };
    const auto a = [&](Index gate, const Tensor& v) {
      return clip_gradient(product("ih", gate, x) + product("hh", gate, v), options_.clip);
    };
    const Tensor& h = state.h;
    if (options_.cell == Cell::lstm) {
      const Tensor c = sigmoid(a(1, h)) * state.c + sigmoid(a(0, h)) * tanh(a(2, h));
      return {sigmoid(a(3, h)) * tanh(c), c};
    }
    const Tensor r = sigmoid(a(0, h));
    const Tensor z = sigmoid(a(1, h));
    if (options_.cell == Cell::gru) return {(1 - z) * h + z * tanh(a(2, r * h)), state.c};
    const Tensor n = tanh(clip_gradient(product("ih", 2, x) + r * product("hh", 2, h), options_.clip));
    return {(1 - z) * n + z * h, state.c};
  }

  RecurrentOptions options_;
};

/// With biases that are not 0.
Recurrent random_layer(Index inputs, const RecurrentOptions& options, Random& random) {
  Recurrent layer(inputs, options, random);
  for (const Tensor& parameter : layer.parameters()) parameter.assign(random_normal(parameter.shape(), random, 0.5));
  return layer;
}

/// Compares the results, and the gradients of the input, the initial state and every weight.
void expect_equations(const RecurrentOptions& options) {
  Random random(1);
  const Recurrent layer = random_layer(3, options, random);
  SCOPED_TRACE(layer.description());
  const Equations equations(options, layer.state());
  const bool lstm = options.cell == Cell::lstm;
  const std::vector<std::int32_t> lengths{2, 5, 0, 1};
  const Shape states{options.layers * (options.direction == Direction::both ? 2 : 1), 4, options.units};

  const auto outcome = [&](bool of_layer) {
    Random values(2);
    const auto input = [&](const Shape& shape) { return random_normal(shape, values).as_parameter(); };
    const auto weighted = [&](const Tensor& y) { return sum(y * random_normal(y.shape(), values)); };
    const Tensor x = input({4, 5, 3});
    const RecurrentState initial{input(states), input(states)};
    const RecurrentResult y = of_layer
                                  ? layer.run(x, Tensor::from({4}, lengths), {initial.h, lstm ? initial.c : Tensor()})
                                  : equations.run(x, lengths, initial);
    Tensor loss = weighted(y.sequence);
    loss = loss + weighted(y.state.h);
    backward(lstm ? loss + weighted(y.state.c) : loss);
    std::vector<Tensor> all{y.sequence, y.state.h, x.grad(), initial.h.grad()};
    if (lstm) all.insert(all.end(), {y.state.c, initial.c.grad()});
    return all;
  };
  const std::vector<Tensor> actual = outcome(true);
  const std::vector<Tensor> expected = outcome(false);
  for (std::size_t i = 0; i < actual.size(); ++i) expect_close(actual[i], expected[i], tolerance);

  for (const Tensor& parameter : layer.parameters()) parameter.assign(parameter.grad());  // state() then lays them out
  for (const auto& [name, gradient] : layer.state()) {
    expect_close(gradient, equations.parameters.at(name).grad(), tolerance);
  }
}

TEST(Recurrent, FollowsItsEquationsStackedAndInEachDirection) {
  for (const Cell cell : cells) {
    for (const Direction direction : {Direction::forward, Direction::backward, Direction::both}) {
      for (const Index layers : {1, 3}) expect_equations({cell, 5, layers, direction});
    }
  }
}

TEST(Recurrent, ClipsEachGatesGradientAtEachStep) {
  for (const Cell cell : cells) {
    expect_equations({.cell = cell, .units = 5, .layers = 2, .direction = Direction::both, .clip = 0.05});

    // A bias's gradient is the sum of its gate's over the 4 steps, and this loss drives those past the limit.
    Random random(1);
    const Recurrent layer = random_layer(3, {.cell = cell, .units = 5, .clip = 0.25}, random);
    backward(1e6 * sum(layer(random_normal({1, 4, 3}, random))));
    EXPECT_EQ(max(abs(layer.parameters()[2].grad())).item(), 1);
  }
}

TEST(Recurrent, FinalStateIsWhereEachDirectionEnds) {
  for (const Cell cell : cells) {
    Random random(1);
    const Recurrent layer = random_layer(3, {cell, 4, 2, Direction::both, 0, RecurrentOutput::final_state}, random);
    const Tensor x = random_normal({2, 6, 3}, random).as_parameter();
    const Tensor sequence = layer.run(x).sequence;
    const Tensor ends = concatenate({slice(select(sequence, 1, -1), 1, {0, 4}), slice(select(sequence, 1, 0), 1, {4})});
    backward(sum(square(ends)));
    const Tensor expected = x.grad();
    x.clear_grad();
    expect_close(layer(x), ends);
    backward(sum(square(layer(x))));
    expect_close(x.grad(), expected, tolerance);
    expect_close(layer.output(x, Tensor::from<std::int32_t>({2}, {3, 3})), layer(slice(x, 1, {0, 3})), tolerance);
  }
}

TEST(Recurrent, CarriesOnFromItsOwnFinalState) {
  Random random(1);
  const Recurrent layer = random_layer(3, {.cell = Cell::lstm, .units = 4, .layers = 2}, random);
  const Tensor x = random_normal({2, 6, 3}, random).as_parameter();
  backward(sum(layer.run(x).state.c));
  const Tensor expected = x.grad();
  x.clear_grad();
  const RecurrentResult rest = layer.run(slice(x, 1, {2}), {}, layer.run(slice(x, 1, {0, 2})).state);
  expect_close(rest.sequence, slice(layer(x), 1, {2}), tolerance);
  backward(sum(rest.state.c));
  expect_close(x.grad(), expected, tolerance);
}

TEST(Recurrent, KeepsNothingForAGradientWhenPredicting) {
  Random random(1);
  const Recurrent layer(8, {.units = 64, .output = RecurrentOutput::final_state}, random);
  const Tensor x = random_normal({4, 20, 8}, random);
  const NoGrad no_grad;
  const std::size_t before = memory_use(Device::cpu).in_use;
  const Tensor y = layer(x);
  EXPECT_LE(memory_use(Device::cpu).in_use - before, 2 * y.count() * sizeof(float));
}

TEST(Recurrent, StoresPyTorchsNamesAndKeepsTheTwoGrusApart) {
  Random random(1);
  const auto names = [](const Module& layer) {
    std::vector<std::string> found;
    for (const auto& [name, tensor] : layer.state()) found.push_back(name + " " + to_string(tensor.shape()));
    return found;
  };
  EXPECT_THAT(names(Recurrent(3, {Cell::lstm, 4, 2, Direction::both}, random)),
              AllOf(testing::SizeIs(16),
                    testing::IsSupersetOf({"weight_ih_l0 [16, 3]", "weight_hh_l0_reverse [16, 4]", "bias_ih_l1 [16]",
                                           "weight_ih_l1_reverse [16, 8]", "bias_hh_l1_reverse [16]"})));
  Recurrent before(3, {.cell = Cell::gru, .units = 4, .direction = Direction::backward}, random);
  Recurrent after(3, {.cell = Cell::gru_reset_after, .units = 4}, random);
  EXPECT_THAT(names(before), ElementsAre("reset_before_bias_ih_l0 [12]", "reset_before_weight_hh_l0 [12, 4]",
                                         "reset_before_weight_ih_l0 [12, 3]"));
  EXPECT_THAT(error_of([&] { after.load_state(before.state()); }), HasSubstr("is missing"));
  EXPECT_THAT(error_of([&] { before.load_state(after.state()); }), HasSubstr("is missing"));
}

TEST(Recurrent, StoresInputsChannelsFirstAfterAFlatten) {
  Random random(1);
  const RecurrentOptions options{.cell = Cell::lstm, .units = 4};
  const Sequential net = SequentialBuilder({5, 2, 3, 4}, random)
                             .per_frame([](SequentialBuilder& frame) { frame.flatten(); })
                             .recurrent(options);
  Sequential flat = SequentialBuilder({5, 24}, random).tanh().recurrent(options);
  flat.load_state(net.state());
  const Tensor x = random_normal({2, 5, 2, 3, 4}, random);
  expect_close(net(tanh(x)), flat(flatten(permute(x, {0, 1, 4, 2, 3}), 2)), tolerance);
}

TEST(Recurrent, StartsOrthogonalInEachGateWithTheForgetGateOpen) {
  Random random(1);
  const NamedTensors state = Recurrent(3, {.cell = Cell::lstm, .units = 2}, random).state();
  for (Index gate = 0; gate < 4; ++gate) {
    const Tensor u = slice(state.at("weight_hh_l0"), 0, {2 * gate, 2 * gate + 2});
    expect_values(matmul(u, transpose(u)), {2, 2}, {1, 0, 0, 1}, tolerance);
  }
  expect_values(state.at("bias_ih_l0") + state.at("bias_hh_l0"), {8}, {0, 0, 1, 1, 0, 0, 0, 0});
}

TEST(Recurrent, TakesAnEmptyBatchAndSaturatesWithoutNaN) {
  for (const Cell cell : cells) {
    Random random(1);
    const Recurrent layer(3, {.cell = cell, .units = 4}, random);
    backward(sum(layer(Tensor::zeros({0, 5, 3}))));
    for (const Tensor& parameter : layer.parameters()) expect_close(parameter.grad(), Tensor::zeros(parameter.shape()));
    EXPECT_LE(max(abs(layer(random_normal({2, 5, 3}, random, 1e30)))).item(), 1);
  }
}

TEST(Recurrent, ErrorsNameTheOpAndTheShapes) {
  Random random(1);
  const Recurrent layer(3, {.units = 4}, random);
  const Tensor x = Tensor::zeros({2, 5, 3});
  const auto lengths = [](std::int32_t last) { return Tensor::from<std::int32_t>({2}, {5, last}); };
  EXPECT_EQ(error_of([&] { layer(Tensor::zeros({2, 5, 7})); }),
            "gru: input is [2, 5, 7] but must be (batch, steps, 3 features)");
  EXPECT_THAT(error_of([&] { layer.run(Tensor::zeros({5, 3})); }), HasSubstr("gru: input is [5, 3]"));
  EXPECT_EQ(error_of([&] { layer.run(x, lengths(6)); }), "gru: sequence 1 has length 6 but the input has 5 steps");
  EXPECT_THAT(error_of([&] { layer.run(x, lengths(-1)); }), HasSubstr("length -1"));
  EXPECT_THAT(error_of([&] { layer.run(x, Tensor::zeros({2})); }), HasSubstr("must hold int32"));
  EXPECT_THAT(error_of([&] { layer.run(x, Tensor::zeros({3}, DType::int32)); }), HasSubstr("is [3] but must be [2]"));
  EXPECT_THAT(error_of([&] { layer.run(x, {}, {Tensor::zeros({2, 4})}); }), HasSubstr("[2, 4] but must be [1, 2, 4]"));
  EXPECT_THAT(error_of([&] { layer.run(x, {}, {.c = Tensor::zeros({1, 2, 4})}); }), HasSubstr("only an LSTM"));
  EXPECT_EQ(error_of([&] { recurrence(x, {Tensor::zeros({3, 12}), Tensor::zeros({4, 12})}, {Cell::lstm}); }),
            "lstm: the state's weights are [4, 12] but must be (units, 4 x units)");
  EXPECT_THAT(error_of([&] { Recurrent(3, {}, random); }), HasSubstr("at least 1, not 3, 0 and 1"));
  EXPECT_THAT(error_of([&] { Recurrent(3, {.units = 1, .clip = -1}, random); }), HasSubstr("clip"));
}

}  // namespace
}  // namespace limbic
