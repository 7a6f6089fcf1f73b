#include <cmath>

#include "limbic/nn.h"
#include "tests/support/tensors.h"

namespace limbic {
namespace {

/// Mean 0 and variance 1 along an axis, in ordinary ops.
Tensor normalized(const Tensor& x, int axis) {
  return (x - mean(x, axis, Axis::keep)) / sqrt(variance(x, axis, Axis::keep) + 1e-5);
}

TEST(Standardize, FollowsItsEquationOverTheChosenAxes) {
  Random random(1);
  const Tensor values = 3 * random_normal({2, 3, 5, 7}, random) + 1;
  const Tensor dy = random_normal(values.shape(), random);
  for (const int first_axis : {0, 1, 2, -1}) {
    const Tensor x = values.as_parameter();
    const Tensor same = values.as_parameter();
    const Tensor y = Standardize(first_axis)(x);
    const Tensor expected = reshape(normalized(flatten(same, first_axis), -1), values.shape());
    expect_close(y, expected, 1e-5F);
    backward(y, dy);
    backward(expected, dy);
    expect_close(x.grad(), same.grad(), 1e-5F);
  }
}

TEST(Standardize, TakesFramesOfBytesAndLeavesAFlatOneAtZero) {
  Random random(1);
  const Sequential net =
      SequentialBuilder({2, 2, 2, 1}, random).per_frame([](SequentialBuilder& frame) { frame.standardize(); });
  const Tensor frames = Tensor::from<std::uint8_t>({1, 2, 2, 2, 1}, {0, 255, 255, 0, 77, 77, 77, 77});
  expect_values(net(frames), frames.shape(), {-1, 1, 1, -1, 0, 0, 0, 0}, 1e-6F);
  EXPECT_EQ(net.parameter_count(), 0);
}

TEST(BatchNorm, TrainsByTheBatchsStatistics) {
  Random random(1);
  const BatchNorm layer(3);
  const std::vector<Tensor> parameters = layer.parameters();
  for (const Tensor& parameter : parameters) parameter.assign(random_normal({3}, random));
  const Tensor x = (2 * random_normal({4, 5, 6, 3}, random) + 7).as_parameter();
  const Tensor dy = random_normal(x.shape(), random);
  const std::vector<Tensor> ours{x, parameters[0], parameters[1]};
  const std::vector<Tensor> same{x.as_parameter(), parameters[0].as_parameter(), parameters[1].as_parameter()};

  Noise noise(random);
  const Tensor y = layer(x, Mode::training(noise));
  const Tensor expected = reshape(normalized(reshape(same[0], {-1, 3}), 0) * same[1] + same[2], x.shape());
  expect_close(y, expected, 1e-5F);
  backward(y, dy);
  backward(expected, dy);
  for (std::size_t i = 0; i < ours.size(); ++i) expect_close(ours[i].grad(), same[i].grad(), 1e-4F);
}

TEST(BatchNorm, PredictsByRunningStatisticsThatOnlyTrainingMoves) {
  Random random(1);
  const Sequential net = SequentialBuilder({1}, random).batch_norm({.momentum = 0.25});
  const Tensor x = Tensor::from({3, 1}, {2, 4, 6});  // mean 4, unbiased variance 4
  Noise noise(random);
  for (int step = 0; step < 2; ++step) net(x, Mode::training(noise));
  const float mean = 4 * (1 - 0.75F * 0.75F);
  const float variance = 4 - 3 * 0.75F * 0.75F;
  expect_close(net(x), (x - mean) / std::sqrt(variance + 1e-5), 1e-6F);

  const NamedTensors state = net.state();
  EXPECT_EQ(state.size(), 5U);
  expect_values(state.at("0.running_mean"), {1}, {mean}, 1e-6F);
  expect_values(state.at("0.running_var"), {1}, {variance}, 1e-6F);
  expect_values(state.at("0.weight"), {1}, {1});
  expect_values(state.at("0.bias"), {1}, {0});
  EXPECT_EQ(state.at("0.num_batches_tracked").item(), 2);
  EXPECT_EQ(net.parameter_count(), 2);
}

TEST(Normalization, IsExactWhenTheMeanDwarfsTheDeviation) {
  // 2^23 and 2^23 + 1 in turn: float32 holds them, but neither their mean nor their squares.
  std::vector<float> values(100'000), expected(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = 0x1p23F + static_cast<float>(i % 2);
    expected[i] = i % 2 == 0 ? -1 : 1;
  }
  const Tensor x = Tensor::from({std::ssize(values), 1}, values);
  Noise noise(Random(1));
  for_each_simd_target([&] {
    expect_values(standardize(x, 0, 1e-9), x.shape(), expected, 1e-5F);
    expect_values(BatchNorm(1, {.epsilon = 1e-9})(x, Mode::training(noise)), x.shape(), expected, 1e-5F);
  });
}

TEST(Normalization, ErrorsNameTheOpAndTheShapes) {
  const BatchNorm layer(3);
  Noise noise(Random(1));
  EXPECT_EQ(error_of([&] { layer(Tensor::zeros({2, 3, 4})); }),
            "batch_norm: input is [2, 3, 4] but must be (batch, ..., 3 channels)");
  EXPECT_EQ(error_of([&] { layer(Tensor::zeros({1, 3}), Mode::training(noise)); }),
            "batch_norm: input is [1, 3] but training needs at least two values in each channel");
  EXPECT_THAT(error_of([] { BatchNorm(3, {.momentum = 2})(Tensor::zeros({2, 3})); }), HasSubstr("momentum"));
  EXPECT_THAT(error_of([] { standardize(Tensor::zeros({2, 3}), 2); }),
              AllOf(HasSubstr("standardize"), HasSubstr("[2, 3]")));
  EXPECT_THAT(error_of([] { standardize(Tensor::zeros({2, 3}, DType::int32)); }), HasSubstr("holds int32"));
  EXPECT_THAT(error_of([] { standardize(Tensor::zeros({2, 3}), 1, 0); }), HasSubstr("epsilon"));
}

}  // namespace
}  // namespace limbic
