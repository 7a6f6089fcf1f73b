// What the table of cases leaves open in the matrix and convolution kernels.

#include <cmath>

#include "limbic/diagnostics/check.h"
#include "limbic/kernels/conv.h"
#include "limbic/kernels/cuda/divisor.cuh"
#include "limbic/kernels/gemm.h"
#include "limbic/tensor/ops/conv.h"
#include "limbic/tensor/ops/matmul.h"
#include "limbic/tensor/ops/views.h"
#include "tests/cuda/emulated.h"

namespace limbic {
namespace {

TEST(Divisor, AgreesWithDivisionOverItsWholeRange) {
  constexpr Index largest = std::numeric_limits<int>::max();
  Random random(0);
  for (int bits = 0; bits <= 31; ++bits) {
    const Index power = Index{1} << bits;
    for (const Index near : {power - 1, power, power + 1, random.between(1, power)}) {
      const Index d = std::clamp<Index>(near, 1, largest);
      const Index last_multiple = largest / d * d;
      for (const Index n : {Index{0}, d - 1, d, last_multiple - 1, last_multiple, largest, random.below(largest)}) {
        const auto [quotient, remainder] = kernels::cuda::Divisor(d).divide(n);
        ASSERT_EQ(quotient, n / d) << n << " / " << d;
        ASSERT_EQ(remainder, n % d);
      }
    }
  }
}

TEST(Tile, RoundsToNearestInTf32AndKeepsWhatIsNotFinite) {
  const float place = 0x1p-10F;
  const float gpu_nan = std::bit_cast<float>(0x7FFFFFFF);
  const std::vector<float> x{1 + 0.4F * place, 1 + 0.6F * place, -1 - 0.6F * place, 2 - 0.4F * place, 0,
                             INFINITY,         gpu_nan};
  const auto times_one = [&](Precision precision) {
    const EmulatedGpu gpu({}, precision);
    return matmul(Tensor::from({7, 1}, x, Device::cuda), Tensor::full({1, 1}, 1).to(Device::cuda)).to_vector();
  };
  using testing::IsNan;
  EXPECT_THAT(times_one(Precision::tf32), ElementsAre(1, 1 + place, -1 - place, 2, 0, INFINITY, IsNan()));
  EXPECT_THAT(times_one(Precision::float32), ElementsAre(x[0], x[1], x[2], x[3], 0, INFINITY, IsNan()));
}

/// Strides, dilations and paddings that may exceed the kernel or the input, on inputs just large enough.
OpCase odd_conv(CaseTable& table) {
  const auto extent = [&](Index low, Index high) { return Extent(table.size(low, high), table.size(low, high)); };
  const Index groups = table.size(1, 2);
  const Extent kernel = extent(1, 4);
  const Extent padding = extent(0, 4);
  const ConvOptions options{extent(1, 5), {padding.height, padding.width}, extent(1, 4), groups};
  const auto side = [&](Index size, Index dilation, Index zeros) {
    return std::max<Index>((size - 1) * dilation + 1 - 2 * zeros, 1) + table.size(0, 6);
  };
  const Index channels = table.size(1, 8);
  const Index filters = groups * (table.coin() ? table.size(1, 9) : 4 * table.size(1, 4));
  const Shape x{table.size(1, 3), side(kernel.height, options.dilation.height, padding.height),
                side(kernel.width, options.dilation.width, padding.width), groups * channels};
  const PoolOptions pool{.size = extent(1, 4), .keep_partial = true};
  const bool pooled = table.coin();
  // Each starts one value into its memory half of the time, so that it cannot be read in quads.
  const Index skip = table.size(0, 1);
  const auto shifted = [=](const Tensor& flat, const Shape& shape) {
    return reshape(slice(flat, 0, {.begin = skip}), shape);
  };
  const Shape weights{kernel.height, kernel.width, channels, filters};
  return {"conv",
          {table.parameter({x.count() + skip}), table.parameter({weights.count() + skip}),
           table.parameter({filters + skip})},
          [=](const Tensors& in) {
            const Tensors parts{shifted(in[0], x), shifted(in[1], weights), shifted(in[2], {filters})};
            return pooled ? conv_relu_max_pool(parts[0], parts[1], parts[2], options, pool)
                          : conv2d(parts[0], parts[1], parts[2], options);
          },
          fmt::format("{} by {} stride {} dilation {}", x, weights, to_string(options.stride),
                      to_string(options.dilation))};
}

TEST(CudaConv, AgreesWithTheReferenceOnOddGeometry) {
  const EmulatedGpu gpu({.multiprocessors = 3});
  CaseTable table(7);
  for (int draw = 0; draw < 60; ++draw) {
    const OpCase op_case = odd_conv(table);
    EXPECT_LE(largest_error(run_case(op_case, Device::cuda), run_case(op_case, Device::reference)), reference_tolerance)
        << op_case.name();
  }
}

TEST(CudaConv, PassesNanThroughReluAndThePool) {
  const EmulatedGpu gpu;
  for (const Index channels : {1, 4}) {
    std::vector<float> x(4 * channels, 1);
    x[0] = NAN;
    const Tensor weights = Tensor::full({1, channels, 1}, 1, DType::float32, Device::cuda);
    const Tensor y = conv_relu_max_pool(Tensor::from({1, 4, channels}, x, Device::cuda), weights, {}, {}, {.size = 2});
    EXPECT_THAT(y.to_vector(), ElementsAre(testing::IsNan(), channels));
  }
}

TEST(CudaProducts, RefuseWhatTheirIndicesCannotHold) {
  const EmulatedGpu gpu;
  const kernels::Gemm gemm{1, 1, Index{1} << 31, {nullptr, 1}, {nullptr, 1}, nullptr};
  EXPECT_THAT(error_of([&] { launch(Device::cuda, gemm); }), HasSubstr("too large for the GPU"));
  const kernels::WindowAxis axis{.input = 1024, .output = 1024};
  const kernels::Conv conv{{64, 1, 32, 1, axis, axis, false, {1, 1024}, {1, 1024}}};
  EXPECT_THAT(error_of([&] { launch(Device::cuda, conv); }), HasSubstr("use a smaller batch"));
}

}  // namespace
}  // namespace limbic
