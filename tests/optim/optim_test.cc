#include <cmath>

#include "limbic/nn.h"
#include "tests/support/tensors.h"

namespace limbic {
namespace {

/// Ten steps on L = (w - 3)^2 / 2 from w = 1, with a rate that falls; and the same by a textbook's `rule`.
template <class Kind, class Options>
void expect_path(const Options& options, const std::function<double(double w, double g, double rate, int t)>& rule) {
  const Tensor w = Tensor::full({1}, 1).as_parameter();
  Kind optimizer({w}, options);
  double expected = 1;
  for (int t = 1; t <= 10; ++t) {
    optimizer.set_learning_rate(0.2 / t);
    backward(sum(square(w - 3)) / 2);
    optimizer.step();
    expected = rule(expected, expected - 3, 0.2 / t, t);
    EXPECT_NEAR(w.item(), expected, 2e-6) << "step " << t;
  }
}

TEST(Adam, FollowsThePaper) {
  const AdamOptions options{.beta1 = 0.8, .beta2 = 0.95, .epsilon = 0.1, .weight_decay = 0.3};
  double m = 0;
  double v = 0;
  const auto direction = [&](double g, int t) {
    m = (t == 1 ? 0 : 0.8 * m) + 0.2 * g;
    v = (t == 1 ? 0 : 0.95 * v) + 0.05 * g * g;
    return m / (1 - std::pow(0.8, t)) / (std::sqrt(v / (1 - std::pow(0.95, t))) + 0.1);
  };
  expect_path<Adam>(options,
                    [&](double w, double g, double rate, int t) { return w - rate * direction(g + 0.3 * w, t); });
  expect_path<AdamW>(options,
                     [&](double w, double g, double rate, int t) { return w - rate * (direction(g, t) + 0.3 * w); });
}

TEST(Sgd, FollowsItsEquations) {
  expect_path<Sgd>(SgdOptions{}, [](double w, double g, double rate, int) { return w - rate * g; });
  for (const bool nesterov : {false, true}) {
    double m = 0;
    expect_path<Sgd>(SgdOptions{.momentum = 0.9, .weight_decay = 0.1, .nesterov = nesterov},
                     [&](double w, double g, double rate, int) {
                       m = 0.9 * m + g + 0.1 * w;
                       return w - rate * (nesterov ? g + 0.1 * w + 0.9 * m : m);
                     });
  }
}

TEST(Optimizer, LeavesUnusedParametersAndExplainsMisuse) {
  const Tensor used = counting({2}).as_parameter();
  const Tensor unused = counting({2}).as_parameter();
  AdamW optimizer({used, unused});
  backward(sum(used));
  optimizer.step();
  expect_values(unused, {2}, {0, 1});
  EXPECT_THAT(error_of([&] { optimizer.step(); }), HasSubstr("call backward() before step()"));
  EXPECT_THAT(error_of([&] { Adam({used * 2}); }), HasSubstr("is no parameter"));
  EXPECT_THAT(error_of([&] { Adam({used, used}); }), HasSubstr("listed twice"));
  EXPECT_THAT(error_of([&] { Adam({used}, {.beta1 = 1}); }), HasSubstr("beta1 must be in [0, 1)"));
}

TEST(Clip, BoundsTheJointNormOrEachValue) {
  const Tensor a = counting({1}).as_parameter();
  const Tensor b = counting({1}).as_parameter();
  backward(sum(3 * a - 4 * b));
  EXPECT_FLOAT_EQ(clip_gradient_norm({a, b}, 10).item(), 5);
  EXPECT_FLOAT_EQ(clip_gradient_norm({a, b}, 2.5).item(), 5);
  expect_values(concatenate({a.grad(), b.grad()}), {2}, {1.5, -2});
  clip_gradient_values({a, b}, 1.75);
  expect_values(concatenate({a.grad(), b.grad()}), {2}, {1.5, -1.75});
}

TEST(Schedule, GivesKnownRates) {
  const auto first_six = [](const Schedule& rate) {
    return std::vector{rate(0), rate(1), rate(2), rate(3), rate(4), rate(5)};
  };
  const auto are = [](const std::vector<double>& rates) {
    return testing::Pointwise(testing::DoubleNear(1e-12), rates);
  };
  EXPECT_THAT(first_six(step_schedule(8, 2, 0.5)), are({8, 8, 4, 4, 2, 2}));
  EXPECT_THAT(first_six(cosine_schedule(5, 3, 1)), are({5, 4, 2, 1, 1, 1}));
  EXPECT_THAT(first_six(with_warmup(cosine_schedule(3, 2), 2)), are({1, 2, 3, 1.5, 0, 0}));
}

}  // namespace
}  // namespace limbic
