// The table of cases on the emulated GPU. For some ops only: cuda_test --gtest_filter='*/conv*:*/matmul'

#include <algorithm>
#include <cctype>
#include <set>

#include "limbic/diagnostics/check.h"
#include "tests/cuda/emulated.h"

namespace limbic {
namespace {

const std::vector<OpCase>& all_cases() {
  static const std::vector<OpCase> cases = op_cases();
  return cases;
}

std::set<std::string> op_names() {
  std::set<std::string> names;
  for (const OpCase& op_case : all_cases()) names.insert(op_case.op);
  return names;
}

Tensors run_on(const OpCase& op_case, const emulator::Gpu& gpu, Precision precision) {
  const EmulatedGpu scope(gpu, precision);
  return run_case(op_case, Device::cuda);
}

/// The order in which threads run must not change a bit.
void expect_agreement(const OpCase& op_case, emulator::Gpu gpu, Precision precision) {
  const std::size_t products_before = emulator::counts.tensor_core_products;
  const Tensors forwards = run_on(op_case, gpu, precision);
  const bool in_tf32 = precision == Precision::tf32 && emulator::counts.tensor_core_products > products_before;
  const double tolerance = in_tf32 ? tf32_tolerance : reference_tolerance;
  EXPECT_LE(largest_error(forwards, run_case(op_case, Device::reference)), tolerance);
  gpu.reversed = true;
  EXPECT_EQ(largest_error(run_on(op_case, gpu, precision), forwards), 0) << "with the threads in reverse";
}

class Op : public testing::TestWithParam<std::string> {
 protected:
  static void for_each_case(FunctionRef<void(const OpCase&)> body) {
    for (const OpCase& op_case : all_cases()) {
      if (op_case.op != GetParam()) continue;
      SCOPED_TRACE(op_case.name());
      body(op_case);
    }
  }
};

TEST_P(Op, Float32OnASmallTuring) {
  for_each_case([](const OpCase& op_case) {
    expect_agreement(op_case, {.capability = 75, .multiprocessors = 2}, Precision::float32);
  });
}

TEST_P(Op, Tf32OnAHopper) {
  for_each_case(
      [](const OpCase& op_case) { expect_agreement(for_tf32(op_case), {.multiprocessors = 132}, Precision::tf32); });
}

INSTANTIATE_TEST_SUITE_P(Cases, Op, testing::ValuesIn(op_names()), [](const auto& op) {
  std::string name = op.param;
  std::ranges::replace_if(name, [](char letter) { return std::isalnum(letter) == 0; }, '_');
  return name;
});

}  // namespace
}  // namespace limbic
