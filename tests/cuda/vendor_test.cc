// The adapter to cuDNN and cuBLAS, against the stand-ins in tests/vendor.

#include "limbic/diagnostics/check.h"
#include "limbic/diagnostics/kernel_timing.h"
#include "limbic/kernels/cuda/vendor/api.h"
#include "limbic/kernels/cuda/vendor/choice.h"
#include "limbic/tensor/ops/conv.h"
#include "limbic/tensor/ops/matmul.h"
#include "tests/cuda/emulated.h"
#include "tests/vendor/mock.h"

namespace limbic {
namespace {

using kernels::vendor::CudnnApi;
using kernels::vendor::SharedLibrary;

/// A library that is loaded answers to its name from then on, so no test of this program reaches the real ones.
mock::Notes& load_mock(const char* path) {
  mock::Notes* (*notes)() = SharedLibrary("the mock", {path})["mock_notes"];
  return *notes();
}
mock::Notes& cudnn = load_mock(LIMBIC_MOCK_CUDNN);
mock::Notes& cublas = load_mock(LIMBIC_MOCK_CUBLAS);

constexpr VendorKernels both{.convolutions = true, .products = true};

Tensor small_layers(const Tensor& x, const Tensor& weights) {
  const Tensor y = conv1d(x, weights);
  return matmul(y, weights.view({4, 3}, {3, 1}));
}

TEST(Vendor, IsTheOracleOfEveryProductAndConvolutionInTheCheck) {
  const EmulatedGpu gpu;
  std::vector<OpCase> cases = op_cases();
  std::erase_if(cases, [](const OpCase& op_case) {
    return !op_case.op.starts_with("conv") && !op_case.op.starts_with("linear") && op_case.op != "matmul";
  });
  cudnn = cublas = {};
  const std::vector<CheckResult> results = check_against_vendor(cases);
  EXPECT_EQ(results.size(), 6);
  for (const CheckResult& result : results) EXPECT_LE(result.error, reference_tolerance) << result.worst_case;
  EXPECT_GT(cudnn.calls, 100);
  EXPECT_GT(cublas.calls, 70);
  EXPECT_EQ(cudnn.timed_searches, 0);
}

TEST(Vendor, KeepsToThePrecisionAndToDeterministicAlgorithms) {
  for (const auto& [precision, cudnn_math, cublas_math] :
       {std::tuple{Precision::float32, 3, 0}, {Precision::tf32, 1, 3}}) {
    const EmulatedGpu gpu({}, precision);
    const VendorScope scope(both);
    small_layers(Tensor::zeros({1, 5, 4}).to(Device::cuda), Tensor::zeros({3, 4, 4}).to(Device::cuda));
    EXPECT_EQ(cudnn.math, cudnn_math);
    EXPECT_EQ(cudnn.algorithm, 4);
    EXPECT_EQ(cublas.math, cublas_math);
  }
}

TEST(Vendor, IsReplayedInARecordingOnceItHasSeenTheShape) {
  const EmulatedGpu gpu({}, Precision::float32, Caching::on);
  const VendorScope scope(both);
  const Tensor x = Tensor::zeros({2, 6, 4}).to(Device::cuda);
  const Tensor weights = Tensor::full({3, 4, 4}, 1).to(Device::cuda);
  Tensor y;
  const auto step = [&] { y = small_layers(x, weights); };
  EXPECT_THROW(kernels::cuda::Recording{step}, kernels::cuda::NotRecordable);
  step();
  const kernels::cuda::Recording recording(step);
  x.assign(Tensor::full({}, 2).to(Device::cuda));
  recording.replay();
  EXPECT_THAT(y.to_vector(), testing::Each(2 * 12 * 4));
  y = {};
}

TEST(Vendor, ReportsFailuresAndMissingLibraries) {
  const EmulatedGpu gpu;
  const VendorScope scope(both);
  const Tensor x = Tensor::zeros({2, 2, 2}).to(Device::cuda);
  cudnn.fails = cublas.fails = true;
  EXPECT_EQ(error_of([&] { conv1d(x, x); }), "cuDNN failed: execution failed");
  EXPECT_EQ(error_of([&] { matmul(x, x); }), "cuBLAS failed: execution failed");
  cudnn = cublas = {};

  const TemporaryFolder folder;
  EXPECT_THAT(error_of([&] { SharedLibrary("cuDNN", {folder / "libcudnn.so.9"}); }),
              AllOf(HasSubstr("cuDNN was not found"), HasSubstr("libcudnn.so.9"), HasSubstr("LD_LIBRARY_PATH")));
  EXPECT_THAT(error_of([] { const CudnnApi api{{"cuDNN", {LIMBIC_MOCK_CUBLAS}}}; }), HasSubstr("it has no cudnn"));
}

TEST(Vendor, IsThePeerInTheKernelBenchmark) {
  const EmulatedGpu gpu({}, Precision::float32, Caching::on);
  cudnn = {};
  std::vector<KernelTiming> timings;
  time_kernels({Device::cuda, 0, {}, {{1, 3, 3, 1, 2, 3, 2, 2, 1, 2}}},
               [&](const KernelTiming& timing) { timings.push_back(timing); });
  ASSERT_EQ(timings.size(), 3);
  for (const KernelTiming& timing : timings) {
    ASSERT_TRUE(timing.vendor);
    EXPECT_LE(timing.vendor->difference, reference_tolerance) << timing.pass;
  }
  EXPECT_EQ(cudnn.timed_searches, 3);
  EXPECT_FALSE(vendor_kernels().convolutions);
}

#ifdef LIMBIC_REAL_CUDNN
/// Descriptors need no GPU, so the real library can say how it understood our arguments.
TEST(Vendor, FindsEveryCallInTheRealLibrariesAndIsUnderstood) {
  const kernels::vendor::CublasApi blas{{"cuBLAS", {LIMBIC_REAL_CUBLAS}}};
  EXPECT_STREQ(blas.describe(0), "success");
  const CudnnApi api{{"cuDNN", {LIMBIC_REAL_CUDNN}}};
  void *x = nullptr, *weights = nullptr, *conv = nullptr;
  ASSERT_EQ(api.create_tensor(&x) + api.create_filter(&weights) + api.create_conv(&conv), 0);
  EXPECT_EQ(api.set_tensor(x, api.channels_last, api.float32, 2, 6, 20, 31), 0);
  EXPECT_EQ(api.set_filter(weights, api.float32, api.channels_last, 8, 3, 3, 5), 0);
  EXPECT_EQ(api.set_conv(conv, 1, 4, 2, 3, 1, 2, api.cross_correlation, api.float32), 0);
  EXPECT_EQ(api.set_groups(conv, 2) + api.set_math(conv, api.fma_math), 0);

  int (*output_size)(void*, void*, void*, int*, int*, int*, int*) =
      api.library["cudnnGetConvolution2dForwardOutputDim"];
  int size[4] = {};
  EXPECT_EQ(output_size(conv, x, weights, size, size + 1, size + 2, size + 3), 0);
  EXPECT_THAT(size, ElementsAre(2, 8, (20 + 2 - 3) / 2 + 1, (31 + 8 - 9) / 3 + 1));
  EXPECT_EQ(api.destroy_tensor(x) + api.destroy_filter(weights) + api.destroy_conv(conv), 0);
}
#endif

}  // namespace
}  // namespace limbic
