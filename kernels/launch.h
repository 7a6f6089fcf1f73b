#pragma once

#include "limbic/kernels/function_ref.h"

namespace limbic {

/// Where a tensor's values live, and whose kernels compute with them.
enum class Device {
  cpu,        ///< threaded SIMD kernels (kernels/cpu)
  reference,  ///< plain loops in float64 (kernels/reference): slow, and what other devices are checked against
  cuda        ///< an NVIDIA GPU (kernels/cuda): kernels are queued, and run while the host goes on
};

constexpr const char* name_of(Device device) {
  return device == Device::cpu ? "cpu" : device == Device::cuda ? "cuda" : "reference";
}

/// Whether a Profiler (kernels/profile.h) is running.
bool is_profiling();

namespace kernels {

// A kernel is a struct of pointers and sizes, with one overload of run() for each of these back ends, and one of
// work_of(). Where SIMD has nothing to gain, one overload for OnHost serves the first two.
struct OnHost {};
struct OnCpu : OnHost {};
struct OnReference : OnHost {};
struct OnCuda {};

[[noreturn]] void throw_no_cuda_kernel();

/// What a kernel does on the GPU if it declares no overload for it.
template <class Kernel>
void run(OnCuda, const Kernel&) {
  throw_no_cuda_kernel();
}

/// A kernel's name, and what one call of it has to do. Profiles and benchmarks turn times into rates with it.
struct Work {
  const char* name;
  /// Twice the multiply-adds in the plain formula of its matrix products, also those that a kernel can skip.
  double flops = 0;
  /// Each operand read once, and each result written once.
  double bytes = 0;
};

/// For a kernel that declares no overload. Those of the library's kernels are all in kernels/work.cc.
template <class Kernel>
Work work_of(const Kernel&) {
  return {"unnamed"};
}

void run_profiled(Device device, const Work& work, FunctionRef<void()> kernel);

/// The only way from tensors to kernels. A kernel's pointers belong to the device, and its caller has checked the
/// sizes.
template <class Kernel>
void launch(Device device, const Kernel& kernel) {
  const auto run_on_device = [&] {
    switch (device) {
      case Device::cpu: return run(OnCpu{}, kernel);
      case Device::reference: return run(OnReference{}, kernel);
      case Device::cuda: return run(OnCuda{}, kernel);
    }
  };
  if (is_profiling()) return run_profiled(device, work_of(kernel), run_on_device);
  run_on_device();
}

}  // namespace kernels
}  // namespace limbic
