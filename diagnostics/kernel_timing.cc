#include "limbic/diagnostics/kernel_timing.h"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "limbic/diagnostics/check.h"
#include "limbic/kernels/conv.h"
#include "limbic/kernels/cuda/runtime.h"
#include "limbic/kernels/cuda/vendor/choice.h"
#include "limbic/kernels/gemm.h"

namespace limbic {
namespace {

double median_ms(double seconds, FunctionRef<void()> work) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> times;
  for (double total = 0; total < 1000 * seconds || times.size() < 3; total += times.back()) {
    const Clock::time_point start = Clock::now();
    work();
    times.push_back(std::chrono::duration<double, std::milli>(Clock::now() - start).count());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

/// On a GPU the kernel is replayed from a recording, as in training, and often enough to hide the cost of waiting.
double kernel_ms(const KernelOptions& options, FunctionRef<void()> kernel) {
  kernel();
  if (options.device != Device::cuda) return median_ms(options.seconds, kernel);
  constexpr int repeats = 50;
  const kernels::cuda::Recording recording([&] {
    for (int n = 0; n < repeats; ++n) kernel();
  });
  const auto replay = [&] {
    recording.replay();
    kernels::cuda::synchronize();
  };
  replay();
  return median_ms(options.seconds, replay) / repeats;
}

/// Times the passes of one layer.
struct LayerTimer {
  const KernelOptions& options;
  const std::function<void(const KernelTiming&)>& report;
  std::string kernel, shape;
  double flops;
  VendorKernels peer;
  Random random{0};

  Tensor values(const Shape& size) { return random_uniform(size, random, -1, 1).to(options.device); }
  Tensor room(const Shape& size, DType dtype = DType::float32) const {
    return Tensor::empty(size, dtype, options.device);
  }

  /// `results` are what the job writes.
  template <class Job>
  void time(const char* pass, const Job& job, const Tensors& results) const {
    const auto run = [&] { kernels::launch(options.device, job); };
    // Spoiled once they are read, so that the peer cannot agree by writing nothing.
    const auto take_results = [&] {
      Tensors copies;
      for (const Tensor& result : results) {
        copies.push_back(result.to(Device::cpu));
        result.assign(Tensor::full({}, NAN, DType::float32, options.device));
      }
      return copies;
    };
    const double ms = kernel_ms(options, run);
    KernelTiming timing{kernel, pass, shape, ms, flops / ms / 1e6, std::nullopt};
    if (options.device == Device::cuda && can_use(peer)) {
      const Tensors ours = take_results();
      const VendorScope scope(peer);
      const double peer_ms = kernel_ms(options, run);
      timing.vendor = {peer_ms, largest_error(ours, take_results())};
    }
    report(timing);
  }
};

void time_product(const ProductSize& size, LayerTimer timer) {
  const auto [rows, inputs, outputs] = size;
  const Tensor x = timer.values({rows, inputs});
  const Tensor weights = timer.values({inputs, outputs});
  const Tensor dy = timer.values({rows, outputs});
  const auto matrix = [](const Tensor& of) { return kernels::Matrix{of.data(), of.size(1)}; };
  const auto time = [&](const char* pass, const kernels::Matrix& a, const kernels::Matrix& b, Index depth,
                        const Tensor& like) {
    const Tensor c = timer.room(like.shape());
    timer.time(pass, kernels::Gemm{c.size(0), c.size(1), depth, a, b, c.data()}, {c});
  };
  time("forward", matrix(x), matrix(weights), inputs, dy);
  time("dx", matrix(dy), matrix(weights).transposed(), outputs, x);
  time("dweights", matrix(x).transposed(), matrix(dy), rows, weights);
}

kernels::ConvShape shape_of(const ConvSize& size) {
  const auto axis = [&](Index input) {
    return kernels::WindowAxis{input, (input + 2 * size.padding - size.kernel) / size.stride + 1, size.kernel,
                               size.stride, size.padding};
  };
  const auto pooled = [](const kernels::WindowAxis& of, Index pool) {
    return kernels::PoolAxis{pool, ceil_div(of.output, pool)};
  };
  const bool is_1d = size.height == 1;
  const kernels::WindowAxis height = is_1d ? kernels::WindowAxis{} : axis(size.height);
  const kernels::WindowAxis width = axis(size.width);
  const Index pool = std::max<Index>(size.pool, 1);
  return {size.batch,
          size.channels,
          size.filters,
          size.groups,
          height,
          width,
          size.pool > 0,
          pooled(height, is_1d ? 1 : pool),
          pooled(width, pool)};
}

void time_conv(const kernels::ConvShape& shape, LayerTimer timer) {
  const Tensor x = timer.values({shape.batch, shape.input_size()});
  const Tensor weights = timer.values({shape.patch_size(), shape.filters});
  const Tensor bias = timer.values({shape.filters});
  const Tensor dy = timer.values({shape.batch, shape.output_size()});
  const Tensor y = timer.room(dy.shape());
  const Tensor winners = shape.rectify ? timer.room(dy.shape(), DType::uint8) : Tensor();
  timer.time("forward",
             kernels::Conv{shape, x.data(), weights.data(), bias.data(), y.data(), winners.data<std::uint8_t>()}, {y});

  const auto gradient = [&](float* dx, float* dweights, float* dbias) {
    return kernels::ConvGradient{shape,     x.data(), weights.data(), winners.data<std::uint8_t>(),
                                 dy.data(), dx,       dweights,       dbias};
  };
  const Tensor dx = timer.room(x.shape());
  timer.time("dx", gradient(dx.data(), nullptr, nullptr), {dx});
  const Tensor dweights = timer.room(weights.shape());
  const Tensor dbias = timer.room(bias.shape());
  timer.time("dweights", gradient(nullptr, dweights.data(), dbias.data()), {dweights, dbias});
}

/// "1600x13x13x32 -> 64 k3 s2 pool2"
std::string describe(const ConvSize& size) {
  const auto option = [](const char* name, Index value, Index usual) {
    return value == usual ? "" : fmt::format(" {}{}", name, value);
  };
  return fmt::format("{}x{}{}x{} -> {} k{}{}{}{}", size.batch, size.height == 1 ? "" : fmt::format("{}x", size.height),
                     size.width, size.channels, size.filters, size.kernel, option("s", size.stride, 1),
                     option("g", size.groups, 1), option("pool", size.pool, 0));
}

void check_size(const ConvSize& size) {
  const Index side = size.height == 1 ? size.width : std::min(size.height, size.width);
  if (std::min({size.batch, side, size.channels, size.filters, size.kernel, size.stride, size.groups}) < 1 ||
      size.padding < 0 || size.pool < 0 || size.pool > 15 || size.channels % size.groups != 0 ||
      size.filters % size.groups != 0 || side + 2 * size.padding < size.kernel) {
    throw UsageError("cannot time the convolution {}: its sizes do not fit together", describe(size));
  }
}

}  // namespace

void time_kernels(const KernelOptions& options, const std::function<void(const KernelTiming&)>& report) {
  std::optional<VendorScope> own_kernels;
  if (options.device == Device::cuda) own_kernels.emplace(VendorKernels{});
  for (const ProductSize& size : options.products) {
    const std::string name = fmt::format("{}x{} -> {}", size.rows, size.inputs, size.outputs);
    if (std::min({size.rows, size.inputs, size.outputs}) < 1)
      throw UsageError("cannot time the empty product {}", name);
    time_product(size,
                 {options, report, "matmul", name, 2.0 * size.rows * size.inputs * size.outputs, {.products = true}});
  }
  for (const ConvSize& size : options.convolutions) {
    check_size(size);
    const kernels::ConvShape shape = shape_of(size);
    const double flops =
        2.0 * shape.batch * shape.height.output * shape.width.output * shape.patch_size() * shape.filters;
    time_conv(shape, {options, report, "conv", describe(size), flops, {.convolutions = true, .tuned = true}});
  }
}

}  // namespace limbic
