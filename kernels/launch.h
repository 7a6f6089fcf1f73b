#pragma once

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

namespace kernels {

// A kernel is a struct of pointers and sizes, with one overload of run() for each of these back ends.
// Where SIMD has nothing to gain, one overload for OnHost serves the first two.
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

/// The only way from tensors to kernels. A kernel's pointers belong to the device, and its caller has checked the
/// sizes.
template <class Kernel>
void launch(Device device, const Kernel& kernel) {
  switch (device) {
    case Device::cpu: return run(OnCpu{}, kernel);
    case Device::reference: return run(OnReference{}, kernel);
    case Device::cuda: return run(OnCuda{}, kernel);
  }
}

}  // namespace kernels
}  // namespace limbic
