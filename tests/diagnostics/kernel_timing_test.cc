#include "limbic/diagnostics/kernel_timing.h"

#include "tests/support/support.h"

namespace limbic {
namespace {

TEST(KernelTiming, ReportsEachPassWithTheOperationsOfThePlainFormula) {
  std::vector<std::string> rows;
  const KernelOptions options{.seconds = 0, .products = {{3, 5, 7}}, .convolutions = {{2, 1, 9, 4, 6, 3, 2, 2, 2, 2}}};
  time_kernels(options, [&](const KernelTiming& timing) {
    EXPECT_FALSE(timing.vendor);
    rows.push_back(
        fmt::format("{} {} {}: {:.0f}", timing.kernel, timing.shape, timing.pass, timing.gflops * timing.ms * 1e6));
  });
  // 2 x 3 x 5 x 7, and 2 x (2 signals x 6 positions) x (3 taps x 2 channels) x 6 filters
  EXPECT_THAT(rows,
              ElementsAre("matmul 3x5 -> 7 forward: 210", "matmul 3x5 -> 7 dx: 210", "matmul 3x5 -> 7 dweights: 210",
                          "conv 2x9x4 -> 6 k3 s2 g2 pool2 forward: 864", "conv 2x9x4 -> 6 k3 s2 g2 pool2 dx: 864",
                          "conv 2x9x4 -> 6 k3 s2 g2 pool2 dweights: 864"));
}

TEST(KernelTiming, RefusesSizesThatDoNotFit) {
  const auto error_with = [](const KernelOptions& options) {
    return error_of([&] { time_kernels(options, [](const KernelTiming&) {}); });
  };
  EXPECT_THAT(error_with({.products = {{3, 0, 7}}}), HasSubstr("3x0 -> 7"));
  EXPECT_THAT(error_with({.products = {}, .convolutions = {{1, 2, 2, 1, 1, 5}}}), HasSubstr("do not fit"));
}

}  // namespace
}  // namespace limbic
