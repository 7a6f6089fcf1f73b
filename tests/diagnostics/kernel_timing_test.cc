#include "limbic/diagnostics/kernel_timing.h"

#include "limbic/diagnostics/check.h"
#include "limbic/nn.h"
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

Sequential small_network() {
  Random random(0);
  return SequentialBuilder({6, 6, 2}, random)
      .conv2d({.filters = 4, .kernel = 3})
      .relu()
      .max_pool2d({.size = 2})
      .flatten()
      .linear(3);
}

/// Returns the weights.
Tensors train_twice(const Sequential& net) {
  Random random(1);
  Adam adam(net.parameters());
  for (int step = 0; step < 2; ++step) {
    backward(sum(net(random_normal({5, 6, 6, 2}, random))));
    adam.step();
  }
  return net.parameters();
}

TEST(Profiler, PutsEachKernelDownToItsLayerAndChangesNoResult) {
  const Tensors unprofiled = train_twice(small_network());
  const Sequential net = small_network();
  const Profiler profiler;
  EXPECT_EQ(largest_error(train_twice(net), unprofiled), 0);

  const Profile profile = profiler.profile();
  std::vector<std::string> rows;
  for (const ProfileEntry& entry : profile.entries) {
    if (entry.flops == 0 && entry.kernel != "adam") continue;
    rows.push_back(fmt::format("{} | {} | {} | {} calls, {:.0f} flops, {:.0f} bytes", entry.layer, name_of(entry.pass),
                               entry.kernel, entry.calls, entry.flops / entry.calls, entry.bytes / entry.calls));
  }
  // The convolution has 5 x 16 positions and 72 weights; it reads 360 values, and writes 80 and as many winners. The
  // Linear is 5 x 16 x 3. Adam moves 7 values for each of 127 parameters.
  const std::string conv = "0 Conv2D 4, kernel 3, stride 1 + ReLU + MaxPool";
  EXPECT_THAT(rows, ::testing::UnorderedElementsAre(
                        conv + " | forward | conv, relu, pool | 2 calls, 11520 flops, 2128 bytes",
                        "4 Linear 3 | forward | gemm | 2 calls, 480 flops, 572 bytes",
                        "4 Linear 3 | backward | gemm, b transposed | 2 calls, 480 flops, 572 bytes",
                        "4 Linear 3 | backward | gemm, a transposed | 2 calls, 480 flops, 572 bytes",
                        conv + " | backward | conv, relu, pool gradient | 2 calls, 11520 flops, 2128 bytes",
                        "optimiser | update | adam | 2 calls, 0 flops, 3556 bytes"));
  EXPECT_EQ(Profile{profile.by_layer()}.total().calls, profile.total().calls);
  EXPECT_THAT(error_of([] { const Profiler second; }), HasSubstr("already running"));
}

TEST(Profiler, KnowsTheWorkOfEveryKernelInTheCaseTable) {
  const std::vector<OpCase> cases = op_cases();
  const Profiler profiler;
  parallel_jobs(std::ssize(cases), [&](Index n) { run_case(cases[n], Device::cpu); });
  const std::vector<ProfileEntry> kernels = profiler.profile().by_kernel();
  EXPECT_GT(kernels.size(), 25);
  for (const ProfileEntry& entry : kernels) EXPECT_GT(entry.bytes, 0) << entry.kernel;
}

}  // namespace
}  // namespace limbic
