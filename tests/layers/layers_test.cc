#include <cmath>

#include "limbic/nn.h"
#include "limbic/tensor/storage.h"
#include "tests/support/tensors.h"

namespace limbic {
namespace {

Sequential small_cnn(std::uint64_t seed) {
  Random random(seed);
  return SequentialBuilder({11, 9, 2}, random)
      .conv2d({.filters = 19, .kernel = 3, .stride = 2, .padding = Padding::full})
      .relu()
      .max_pool2d({.size = 2, .keep_partial = true})
      .conv2d({.filters = 5, .kernel = {2, 1}})
      .relu()
      .flatten()
      .linear(7)
      .relu()
      .dropout(0.25)
      .linear(3);
}

Tensor images() {
  Random random(9);
  return random_normal({4, 11, 9, 2}, random);
}

TEST(Sequential, FusedAndUnfusedAgree) {
  for_each_simd_target([] {
    const Sequential fused = small_cnn(1);
    const Sequential unfused = small_cnn(1);
    int layers_seen = 0;
    const Tensor y = fused(images());
    const Tensor expected = unfused(images(), {.observer = [&](auto&&...) { ++layers_seen; }});
    EXPECT_EQ(layers_seen, 11);
    expect_close(y, expected, 1e-6);
    backward(sum(square(y)));
    backward(sum(square(expected)));
    for (std::size_t i = 0; i < fused.parameters().size(); ++i) {
      expect_close(fused.parameters()[i].grad(), unfused.parameters()[i].grad(), 1e-5);
    }
  });
}

TEST(Sequential, FusionNeverStoresTheUnpooledMap) {
  Random random(0);
  const Sequential net = SequentialBuilder({64, 64, 1}, random).conv2d({.filters = 16}).relu().max_pool2d();
  const Tensor x = Tensor::zeros({8, 64, 64, 1});
  const std::size_t before = memory_use().in_use;
  const Tensor y = net(x);
  EXPECT_LT(memory_use().in_use - before, 2 * y.count() * sizeof(float));
}

TEST(Sequential, DropsOutOnlyInTraining) {
  const Sequential net = small_cnn(1);
  Noise noise(Random(0));
  expect_close(net(images()), net(images()));
  EXPECT_NE(net(images(), Mode::training(noise)).to_vector(), net(images()).to_vector());
}

TEST(Sequential, ALayerThatDoesNotFitFailsWhenAdded) {
  Random random(0);
  EXPECT_THAT(error_of([&] { SequentialBuilder({5, 1}, random).conv2d({.filters = 2}); }),
              HasSubstr("conv2d: input is [1, 5, 1] but must be (batch, height, width, channels)"));
}

TEST(PerFrame, RunsItsLayerOnEachFrame) {
  const PerFrame wrapped(small_cnn(1));
  expect_close(wrapped(reshape(images(), {2, 2, 11, 9, 2})), reshape(small_cnn(1)(images()), {2, 2, 3}));
}

TEST(Module, StateMovesBetweenNetworksAndDevices) {
  const Sequential source = small_cnn(1);
  Sequential target = small_cnn(2);
  target.move_to(Device::reference);
  target.load_state(source.state());
  expect_close(target(images().to(Device::reference)), source(images()), 1e-5);
}

TEST(Module, StateHasPyTorchsLayouts) {
  Random random(0);
  const Sequential net = SequentialBuilder({3, 2}, random).conv1d({.filters = 3, .kernel = 2}).flatten().linear(1);
  net.parameters()[0].assign(counting({2, 2, 3}));  // [tap, channel, filter]
  net.parameters()[2].assign(counting({6, 1}));     // [position x filter, output]
  const NamedTensors state = net.state();
  expect_values(state.at("0.weight"), {3, 2, 2}, {0, 6, 3, 9, 1, 7, 4, 10, 2, 8, 5, 11});  // [filter, channel, tap]
  expect_values(state.at("2.weight"), {1, 6}, {0, 3, 1, 4, 2, 5});  // [output, filter x position]
}

TEST(Module, BatchNormAfterAFlattenKeepsPyTorchsOrder) {
  Random random(0);
  const Sequential net = SequentialBuilder({2, 3}, random).flatten().batch_norm().linear(1);
  net.parameters()[0].assign(counting({6}));
  net.parameters()[2].assign(counting({6, 1}));
  expect_values(net.state().at("1.weight"), {6}, {0, 3, 1, 4, 2, 5});
  expect_values(net.state().at("2.weight"), {1, 6}, {0, 3, 1, 4, 2, 5});
}

TEST(Module, AWrongStateChangesNothing) {
  Sequential net = small_cnn(1);
  NamedTensors state = small_cnn(2).state();
  state["extra"] = counting({1});
  EXPECT_THAT(error_of([&] { net.load_state(state); }), HasSubstr("\"extra\" has no place"));
  state["9.bias"] = counting({4});
  EXPECT_THAT(error_of([&] { net.load_state(state); }),
              HasSubstr("\"9.bias\" is [4] float32 but the network needs [3]"));
  state.erase("9.bias");
  EXPECT_THAT(error_of([&] { net.load_state(state); }), HasSubstr("\"9.bias\" is missing"));
  expect_close(net(images()), small_cnn(1)(images()));
}

TEST(Init, HasTheStatedVariance) {
  Random random(0);
  EXPECT_NEAR(mean(square(initial_weights({3, 3, 40, 200}, Init::he, random))).item() * 360, 2, 0.03);
  EXPECT_NEAR(mean(square(initial_weights({3, 3, 40, 200}, Init::glorot, random))).item() * (360 + 1800), 2, 0.03);
}

TEST(Init, OrthogonalIsOrthogonal) {
  Random random(0);
  for (const Shape& shape : {Shape{70, 70}, Shape{33, 5}, Shape{5, 33}}) {
    const Tensor w = initial_weights(shape, Init::orthogonal, random);
    const Tensor gram = shape[0] < shape[1] ? matmul(w, transpose(w)) : matmul(transpose(w), w);
    const Index n = gram.size(0);
    expect_close(gram, equal(counting({n, 1}), counting({n})), 2e-6);
  }
}

TEST(Losses, GiveKnownValues) {
  const Tensor logits = log(Tensor::from({2, 2}, {1, 3, 1, 1})) + 100;
  const Tensor labels = Tensor::from<std::int32_t>({2}, {1, 0});
  EXPECT_NEAR(cross_entropy(logits, labels).item(), -(std::log(0.75) + std::log(0.5)) / 2, 1e-5);
  EXPECT_NEAR(cross_entropy(logits, labels, Tensor::from({2}, {1, 4})).item(),
              -(4 * std::log(0.75) + std::log(0.5)) / 5, 1e-5);
  EXPECT_FLOAT_EQ(mean_squared_error(counting({3}), Tensor::full({3}, 2)).item(), 5.0F / 3);
}

std::vector<float> train_a_little(const std::function<void(int step)>& after_step) {
  const Sequential net = small_cnn(1);
  Adam adam(net.parameters(), {.learning_rate = 0.01});
  Noise noise(Random(0));
  const Tensor x = images();
  const Tensor labels = Tensor::from<std::int32_t>({4}, {0, 1, 2, 1});
  for (int step = 0; step < 60; ++step) {
    backward(cross_entropy(net(x, Mode::training(noise)), labels));
    adam.step();
    after_step(step);
  }
  EXPECT_EQ(argmax(net(x)).to_vector<std::int32_t>(), labels.to_vector<std::int32_t>());
  return net.parameters()[0].to_vector();
}

TEST(Training, LearnsTheSameBitsTwiceAndStopsAllocating) {
  std::vector<std::size_t> allocations;
  const std::vector<float> weights =
      train_a_little([&](int) { allocations.push_back(memory_use().system_allocations); });
  EXPECT_EQ(allocations.back(), allocations[1]);
  EXPECT_EQ(train_a_little([](int) {}), weights);
}

}  // namespace
}  // namespace limbic
