#include <thread>

#include "limbic/nn.h"
#include "limbic/tensor/storage.h"
#include "tests/support/tensors.h"

namespace limbic {
namespace {

TEST(Autograd, SumsOverPathsAndOverCalls) {
  const Tensor x = Tensor::from({2}, {2, 3}).as_parameter();
  const auto loss = [&] {
    const Tensor shared = x * x;
    return sum(shared * x + shared + x);  // 3x^2 + 2x + 1
  };
  backward(loss());
  expect_values(x.grad(), {2}, {17, 34});
  backward(loss());
  expect_values(x.grad(), {2}, {34, 68});
  x.clear_grad();
  EXPECT_FALSE(x.grad().defined());
}

TEST(Autograd, GradientsShareMemoryWithNothing) {
  const Tensor a = counting({2}).as_parameter();
  const Tensor b = counting({2}).as_parameter();
  const Tensor dy = Tensor::full({2}, 1);
  backward(a + b + a, dy);
  b.grad().assign(Tensor::zeros({2}));
  expect_values(a.grad(), {2}, {2, 2});
  expect_values(dy, {2}, {1, 1});
}

TEST(Autograd, NoGradAndDetachCutTheGraph) {
  const Tensor x = counting({2}).as_parameter();
  {
    const NoGrad outer;
    {
      const NoGrad inner;
    }
    EXPECT_FALSE((x * 2).requires_grad());
    std::thread([&] { EXPECT_TRUE((x * 2).requires_grad()); }).join();
  }
  backward(sum(x * x.detach()));
  expect_values(x.grad(), {2}, {0, 1});
}

TEST(Autograd, TakesAUsersOwnOp) {
  const Tensor x = Tensor::from({2}, {1, 2}).as_parameter();
  const Tensor cube = record(pow(x.detach(), 3), {x}, [x](const Tensor& dy) { return Gradients{dy * 3 * x * x}; });
  backward(sum(cube * 2));
  expect_values(x.grad(), {2}, {6, 24});
}

TEST(Autograd, ExplainsMisuse) {
  const Tensor x = counting({2}).as_parameter();
  EXPECT_THAT(error_of([&] { backward(x * 2); }), HasSubstr("must be a single value, not [2]"));
  EXPECT_THAT(error_of([&] { backward(sum(x.detach())); }), HasSubstr("depends on no parameter"));
  const Tensor loss = sum(x);
  backward(loss);
  EXPECT_THAT(error_of([&] { backward(loss); }), HasSubstr("has freed this graph"));
  const Tensor wrong = record(x, {x}, [](const Tensor&) { return Gradients{counting({3})}; });
  EXPECT_THAT(error_of([&] { backward(sum(wrong)); }), HasSubstr("is [3] but must be [2]"));
}

TEST(Autograd, WalksAndFreesAVeryLongChain) {
  const Tensor x = Tensor::full({}, 1).as_parameter();
  const std::size_t before = memory_use().in_use;
  for (const bool walk : {false, true}) {
    Tensor y = x;
    for (int i = 0; i < 60'000; ++i) y = y * x.detach() + x;
    if (walk) backward(y);
  }
  EXPECT_EQ(x.grad().item(), 60'001);
  x.clear_grad();
  EXPECT_EQ(memory_use().in_use, before);
}

TEST(Storage, IsAlignedAndComesBackForReuse) {
  for (const Index count : {1, 100, 1'000'000}) {
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(Tensor::empty({count}).raw_data()) % 64, 0U);
    const std::size_t allocations = memory_use().system_allocations;
    Tensor::empty({count});
    EXPECT_EQ(memory_use().system_allocations, allocations);
  }
}

TEST(Random, IsUniformNormalAndForksIndependently) {
  Random random(5);
  const Random fork = random.fork(1);
  const Tensor uniform = random_uniform({50'000}, random);
  const Tensor normal = random_normal({50'000}, random);
  EXPECT_NEAR(mean(uniform).item(), 0.5, 0.005);
  EXPECT_NEAR(variance(uniform, 0).item(), 1.0 / 12, 0.002);
  EXPECT_NEAR(mean(normal).item(), 0, 0.015);
  EXPECT_NEAR(mean(pow(normal, 4)).item(), 3, 0.15);
  EXPECT_EQ(Random(fork).bits(), random.fork(1).bits());
  EXPECT_NE(Random(fork).bits(), random.fork(2).bits());
}

}  // namespace
}  // namespace limbic
