// What the ops mean, against answers worked by hand or by the C library. The case table checks kernels and gradients.

#include <cmath>
#include <limits>
#include <map>

#include "limbic/nn.h"
#include "tests/support/tensors.h"

namespace limbic {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float nan = std::numeric_limits<float>::quiet_NaN();

TEST(Elementwise, Broadcasts) {
  expect_values(counting({2, 1}) * 10 + counting({3}), {2, 3}, {0, 1, 2, 10, 11, 12});
  expect_values(6 / (counting({3}) + 1) - 1, {3}, {5, 2, 1});
  expect_values(where(greater(counting({3}), Tensor::full({}, 0.5)), counting({3}), -counting({2, 1})), {2, 3},
                {0, 1, 2, -1, 1, 2});
  expect_values(clamp(counting({4}), 1, 2), {4}, {1, 1, 2, 2});
  expect_values(counting({0, 3}) + counting({3}), {0, 3}, {});
}

TEST(Elementwise, FunctionsFollowTheCLibraryFromTinyToInfinite) {
  using Pair = std::pair<std::function<Tensor(const Tensor&)>, double (*)(double)>;
  const std::vector<Pair> functions{
      {[](const Tensor& x) { return exp(x); }, [](double x) { return std::exp(x); }},
      {[](const Tensor& x) { return log(x); }, [](double x) { return std::log(x); }},
      {[](const Tensor& x) { return sqrt(x); }, [](double x) { return std::sqrt(x); }},
      {[](const Tensor& x) { return tanh(x); }, [](double x) { return std::tanh(x); }},
      {sigmoid, [](double x) { return 1 / (1 + std::exp(-x)); }},
      {elu, [](double x) { return x > 0 ? x : std::expm1(x); }},
      {relu, [](double x) { return x < 0 ? 0 : x; }},
      {[](const Tensor& x) { return leaky_relu(x, 0.25); }, [](double x) { return x < 0 ? x / 4 : x; }},
  };
  std::vector<float> inputs{0, nan};
  for (const float size : {1e-30F, 1e-6F, 0.01F, 0.12F, 0.24F, 0.26F, 1.F, 7.F, 80.F, 200.F, 1e30F, infinity}) {
    inputs.insert(inputs.end(), {size, -size});
  }
  for_each_simd_target([&] {
    for (std::size_t f = 0; f < functions.size(); ++f) {
      const std::vector<float> y = functions[f].first(Tensor::from({std::ssize(inputs)}, inputs)).to_vector();
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        const auto wanted = static_cast<float>(functions[f].second(inputs[i]));
        const float tolerance = std::isfinite(wanted) ? 1e-6F * std::abs(wanted) : 0;
        EXPECT_THAT(y[i], testing::NanSensitiveFloatNear(wanted, tolerance)) << "function " << f << " at " << inputs[i];
      }
    }
  });
}

TEST(Elementwise, PowerKeepsSignsAndZeros) {
  const Tensor x = Tensor::from({3}, {-2, 0, 3});
  expect_values(pow(x, 3), {3}, {-8, 0, 27}, 1e-5);
  expect_values(pow(x, 2), {3}, {4, 0, 9}, 1e-5);
  expect_values(pow(x, 0), {3}, {1, 1, 1});
  EXPECT_TRUE(std::isnan(pow(x, 0.5).to_vector()[0]));
  expect_values(silu(x), {3}, {-0.238406, 0, 2.857722}, 1e-6);
}

TEST(Elementwise, CastSaturates) {
  const Tensor x = Tensor::from({5}, {-3.7, 1.9, 300, nan, 1e20});
  EXPECT_THAT(cast(x, DType::uint8).to_vector<std::uint8_t>(), ElementsAre(0, 1, 255, 0, 255));
  EXPECT_THAT(cast(x, DType::int32).to_vector<std::int32_t>(), ElementsAre(-3, 1, 300, 0, 2147483647));
}

TEST(Ops, NeverHideANaN) {
  for_each_simd_target([] {
    for (Index at = 0; at < 36; at += 5) {
      const Tensor x = counting({1, 36, 1});
      x.data()[at] = nan;
      const Tensor fused = conv_relu_max_pool(x, Tensor::full({1, 1, 3}, 1), {}, {}, {.size = 3});
      for (const Tensor& y : {max(x), min(x), max_pool1d(x), fused, softmax(x, 1), linear_relu(x, counting({1, 2}))}) {
        EXPECT_TRUE(std::isnan(sum(y).item())) << at;
      }
    }
  });
}

TEST(Views, ShareMemoryAndRearrange) {
  const Tensor x = counting({2, 3});
  expect_values(transpose(x), {3, 2}, {0, 3, 1, 4, 2, 5});
  expect_values(reshape(transpose(x), {-1}), {6}, {0, 3, 1, 4, 2, 5});
  expect_values(slice(x, 1, {0, 3, 2}), {2, 2}, {0, 2, 3, 5});
  expect_values(slice(x, -1, {.begin = -2}), {2, 2}, {1, 2, 4, 5});
  expect_values(select(x, 0, -1), {3}, {3, 4, 5});
  expect_values(select(permute(counting({2, 3, 4}), {2, 0, 1}), 0, 1), {2, 3}, {1, 5, 9, 13, 17, 21});
  expect_values(broadcast_to(unsqueeze(counting({2}), 1), {2, 2}), {2, 2}, {0, 0, 1, 1});

  select(x, 1, 1).assign(Tensor::full({}, 9));
  expect_values(x, {2, 3}, {0, 9, 2, 3, 9, 5});
  slice(x, 1, {1, 3}).assign(slice(x, 1, {0, 2}));  // the two overlap
  expect_values(x, {2, 3}, {0, 0, 9, 3, 3, 9});
}

TEST(Join, ConcatenatesStacksAndTakesAnyType) {
  expect_values(concatenate({counting({2, 1}), counting({2, 2})}), {2, 3}, {0, 0, 1, 1, 2, 3});
  expect_values(stack({counting({2}), counting({2}) + 5}, 1), {2, 2}, {0, 5, 1, 6});
  const Tensor pixels = cast(counting({3, 2}), DType::uint8);
  EXPECT_THAT(take(pixels, Tensor::from<std::int32_t>({2}, {2, 0})).to_vector<std::uint8_t>(), ElementsAre(4, 5, 0, 1));
}

TEST(Reduce, GivesKnownValues) {
  const Tensor x = Tensor::from({2, 3}, {1, 5, 3, 4, 2, 9});
  expect_values(sum(x, 0), {3}, {5, 7, 12});
  expect_values(mean(x, 1, Axis::keep), {2, 1}, {3, 5});
  expect_values(variance(x, 0), {3}, {2.25, 2.25, 9});
  expect_values(max(x, 1), {2}, {5, 9});
  expect_values(min(x), {}, {1});
  EXPECT_THAT(argmax(x).to_vector<std::int32_t>(), ElementsAre(1, 2));
  expect_values(softmax(Tensor::from({3}, {1000, 1000 + std::log(3.F), -infinity})), {3}, {0.25, 0.75, 0}, 1e-5);
}

TEST(Reduce, ALongSumStaysAccurate) {
  for_each_simd_target([] { EXPECT_NEAR(sum(Tensor::full({3'000'001}, 0.1)).item(), 300'000.1, 0.5); });
}

TEST(Matmul, GivesKnownValues) {
  expect_values(matmul(counting({2, 3}), counting({3, 2})), {2, 2}, {10, 13, 28, 40});
  expect_values(matmul(counting({3}), counting({3})), {}, {5});
  expect_values(matmul(counting({2, 1, 2}), counting({2, 2, 1})), {2, 1, 1}, {1, 13});
  expect_values(linear_relu(counting({1, 2}), counting({2, 2}), Tensor::from({2}, {-5, 1})), {1, 2}, {0, 4});
}

TEST(Conv, GivesKnownValues) {
  const Tensor x = counting({1, 5, 1}) + 1;
  const Tensor weights = Tensor::from({3, 1, 1}, {1, 10, 100});
  expect_values(conv1d(x, weights), {1, 3, 1}, {321, 432, 543});
  expect_values(conv1d(x, weights, {}, {.stride = 2, .padding = Padding::full}), {1, 4, 1}, {100, 321, 543, 5});
  expect_values(conv1d(x, weights, Tensor::full({1}, 0.5), {.dilation = 2}), {1, 1, 1}, {531.5});
  expect_values(conv1d(x, slice(weights, 0, {0, 2}), {}, {.padding = Padding::same}), {1, 5, 1}, {21, 32, 43, 54, 5});
  expect_values(conv2d(counting({1, 2, 3, 1}), Tensor::from({2, 2, 1, 1}, {1, 10, 100, 1000})), {1, 1, 2, 1},
                {4310, 5421});
  expect_values(conv1d(counting({1, 1, 4}), counting({1, 2, 2}), {}, {.groups = 2}), {1, 1, 2}, {2, 11});
}

TEST(Pool, GivesKnownValues) {
  const Tensor x = Tensor::from({1, 5, 1}, {-1, -5, 3, 4, -2});
  expect_values(max_pool1d(x), {1, 2, 1}, {-1, 4});
  expect_values(max_pool1d(x, {.keep_partial = true}), {1, 3, 1}, {-1, 4, -2});
  expect_values(max_pool1d(x, {.size = 9, .keep_partial = true}), {1, 1, 1}, {4});
  expect_values(average_pool1d(x, {.size = 2, .padding = 1}), {1, 3, 1}, {-1, -1, 1});
  expect_values(average_pool2d(counting({1, 3, 3, 1}), {.keep_partial = true}), {1, 2, 2, 1}, {2, 3.5, 6.5, 8});
  expect_values(global_average_pool(counting({1, 2, 2, 2})), {1, 2}, {3, 4});
}

TEST(Pool, ATieSendsTheGradientToTheFirst) {
  const Tensor x = Tensor::full({1, 4, 1}, 2).as_parameter();
  backward(sum(max_pool1d(x)) + sum(conv_relu_max_pool(x, Tensor::full({1, 1, 1}, 1), {}, {}, {})));
  expect_values(x.grad(), {1, 4, 1}, {2, 0, 2, 0});
}

TEST(Dropout, KeepsTheMeanAndRepeatsWithItsSeed) {
  const Tensor ones = Tensor::full({100'000}, 1);
  Noise noise(Random(1));
  const Tensor first = dropout(ones, 0.2, noise);
  const Tensor second = dropout(ones, 0.2, noise);
  EXPECT_NEAR(mean(equal(first, ones * 0)).item(), 0.2, 0.005);
  EXPECT_NEAR(mean(first).item(), 1, 0.006);
  EXPECT_NEAR(mean(first * second).item(), 1, 0.01);  // independent
  Noise again(Random(1));
  expect_close(dropout(ones, 0.2, again), first);
}

TEST(RandomShift, MovesAllFramesOfASampleAlikeInEveryWayEquallyOften) {
  constexpr Index samples = 1800;
  Noise noise(Random(1));
  const Tensor x = broadcast_to(counting({2, 3, 3, 1}), {samples, 2, 3, 3, 1});
  const Tensor y = random_shift(x, {.reach = 1, .mirror = true}, noise);
  expect_close(select(y, 1, 1), select(y, 1, 0) + 9);
  std::map<std::vector<float>, int> seen;
  for (Index n = 0; n < samples; ++n) ++seen[select(select(y, 0, n), 0, 0).to_vector()];
  ASSERT_EQ(seen.size(), 18U);
  for (const auto& [picture, count] : seen) EXPECT_NEAR(count, 100, 35);
  EXPECT_TRUE(seen.contains({0, 0, 1, 0, 0, 1, 3, 3, 4}));  // down and to the right
  EXPECT_TRUE(seen.contains({2, 1, 0, 5, 4, 3, 8, 7, 6}));  // mirrored
}

TEST(Errors, NameTheOpAndTheShapes) {
  const Tensor x = counting({2, 3});
  const Tensor labels = Tensor::from<std::int32_t>({2}, {0, 3});
  EXPECT_EQ(error_of([] { conv2d(Tensor::zeros({32, 48, 48, 3}), Tensor::zeros({3, 3, 1, 8})); }),
            "conv2d: input is [32, 48, 48, 3] (batch, height, width, channels) but the weights expect 1 channel");
  const std::vector<std::pair<std::function<void()>, std::string>> mistakes{
      {[&] { x + counting({2}); }, "add: shapes [2, 3] and [2] do not broadcast"},
      {[&] { matmul(x, x); }, "matmul: cannot multiply [2, 3] by [2, 3]"},
      {[&] { linear(x, x); }, "linear: input is [2, 3] but the weights [2, 3] expect 2"},
      {[&] { reshape(x, {4, -1}); }, "reshape: the 6 values of [2, 3] do not make [4, -1]"},
      {[&] { permute(x, {0, 0}); }, "permute: [0, 0] is not an order of the axes of [2, 3]"},
      {[&] { slice(x, 1, {1, 4}); }, "slice: 1 to 4 in steps of 1 is no range of axis 1 of [2, 3]"},
      {[&] { sum(x, 2); }, "sum: shape [2, 3] has no axis 2"},
      {[&] { concatenate({x, counting({3, 3})}); }, "concatenate: [2, 3] and [3, 3] may differ only along axis 1"},
      {[&] { conv1d(x, x); }, "conv1d: input is [2, 3] but must be (batch, length, channels)"},
      {[&] { conv1d(counting({1, 2, 1}), counting({3, 1, 1})); }, "the weights [3, 1, 1] reach further"},
      {[&] { max_pool1d(counting({1, 1, 1})); }, "max_pool1d: input is [1, 1, 1]"},
      {[&] { relu(labels); }, "relu: an input [2] holds int32 but must hold float32"},
      {[&] { relu(Tensor()); }, "relu: an input is undefined"},
      {[&] { x + x.to(Device::reference); }, "add: an input [2, 3] is on reference"},
      {[&] { take(x, labels); }, "take: index 3 is not one of the 2 rows"},
      {[&] { cross_entropy(x, labels); }, "cross_entropy: row 1 has label 3 but the classes are 0 to 2"},
      {[&] { mean_squared_error(x, counting({3})); }, "mean_squared_error: the target is [3] but must be [2, 3]"},
      {[&] { x.view({7}, {1}); }, "view: shape [7]"},
      {[] { Tensor::from({2, 2}, {1, 2, 3}); }, "shape [2, 2] needs 4 values but got 3"},
      {[] { Tensor::empty({1 << 30, 1 << 30, 1 << 30}); }, "is too large"},
  };
  for (const auto& [mistake, message] : mistakes) EXPECT_THAT(error_of(mistake), HasSubstr(message));
}

}  // namespace
}  // namespace limbic
