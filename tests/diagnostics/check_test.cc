#include "limbic/diagnostics/check.h"

#include <limits>

#include "limbic/kernels/parallel.h"
#include "limbic/tensor/autograd.h"
#include "limbic/tensor/ops/activations.h"
#include "limbic/tensor/ops/elementwise.h"
#include "tests/support/support.h"

namespace limbic {
namespace {

void expect_all_pass(std::uint64_t seed) {
  const std::vector<CheckResult> results = check_ops(op_cases(seed));
  ASSERT_GT(results.size(), 100U);
  for (const CheckResult& result : results) {
    EXPECT_LE(result.error, result.tolerance) << result.target << ": " << result.worst_case;
  }
}

TEST(Check, EveryOpMatchesTheReferenceAndItsSlopes) { expect_all_pass(0); }

TEST(Check, AlsoOnOtherShapesAndWithThreeThreads) {
  const int threads = thread_count();
  set_thread_count(3);
  expect_all_pass(1);
  set_thread_count(threads);
}

TEST(Check, CatchesAGradientThatIsOffByOnePercent) {
  const auto with_gradient_scaled = [](double factor) {
    return OpCase{"tanh", {CaseTable(0).parameter({7, 9})}, [factor](const Tensors& in) {
                    const Tensor y = tanh(in[0].detach());
                    return record(y, {in[0]}, [=](const Tensor& dy) { return Gradients{factor * dy * (1 - y * y)}; });
                  }};
  };
  EXPECT_LE(slope_error(with_gradient_scaled(1)), slope_tolerance);
  EXPECT_GT(slope_error(with_gradient_scaled(1.01)), slope_tolerance);
}

TEST(Check, AcceptsATrueGradientBesideAKink) {
  const Tensor x = Tensor::from({2}, {1e-6F, -1e-6F}).as_parameter();
  EXPECT_LE(slope_error({"relu", {x}, [](const Tensors& in) { return relu(in[0]); }}), slope_tolerance);
}

TEST(Check, CatchesADeviceThatDisagrees) {
  for (const double fault : {1.0001, std::numeric_limits<double>::quiet_NaN()}) {
    const OpCase faulty{"faulty", {CaseTable(0).values({5})}, [fault](const Tensors& in) {
                          return in[0] * (in[0].device() == Device::cpu ? fault : 1);
                        }};
    const std::vector<CheckResult> results = check_ops({faulty});
    ASSERT_FALSE(results.empty());
    for (const CheckResult& result : results) EXPECT_FALSE(result.passed());
  }
}

}  // namespace
}  // namespace limbic
