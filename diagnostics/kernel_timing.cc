#include "limbic/diagnostics/kernel_timing.h"

#include <algorithm>
#include <chrono>

#include "limbic/diagnostics/check.h"
#include "limbic/diagnostics/layer_passes.h"
#include "limbic/kernels/cuda/runtime.h"
#include "limbic/kernels/cuda/vendor/choice.h"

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

template <class Size>
void time_layer(const char* kernel, const Size& size, const VendorKernels& peer, const KernelOptions& options,
                const std::function<void(const KernelTiming&)>& report) {
  for (const LayerPass& pass : passes_of(size, options.device)) {
    const auto run = [&] { pass.run(); };
    const double ms = kernel_ms(options, run);
    KernelTiming timing{kernel, pass.name, describe(size), ms, pass.work().flops / ms / 1e6, std::nullopt};
    if (options.device == Device::cuda && can_use(peer)) {
      const Tensors ours = pass.take_results();
      const VendorScope scope(peer);
      const double peer_ms = kernel_ms(options, run);
      timing.vendor = {peer_ms, largest_error(ours, pass.take_results())};
    }
    report(timing);
  }
}

}  // namespace

void time_kernels(const KernelOptions& options, const std::function<void(const KernelTiming&)>& report) {
  std::optional<VendorScope> own_kernels;
  if (options.device == Device::cuda) own_kernels.emplace(VendorKernels{});
  for (const ProductSize& size : options.products) time_layer("matmul", size, {.products = true}, options, report);
  for (const ConvSize& size : options.convolutions) {
    time_layer("conv", size, {.convolutions = true, .tuned = true}, options, report);
  }
}

}  // namespace limbic
