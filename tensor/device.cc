#include "limbic/tensor/device.h"

#include "limbic/tensor/tensor.h"

namespace limbic {
namespace {

/// A GPU that is there may still be full, taken by another program, or one that the kernels were not compiled for.
DeviceChoice working_gpu() {
  const std::string name = kernels::cuda::gpu_name();
  Tensor::zeros({}, DType::float32, Device::cuda).item();
  return {Device::cuda, fmt::format("cuda ({}, {})", name, kernels::cuda::uses_tf32() ? "tf32" : "float32")};
}

}  // namespace

DeviceChoice choose_device(std::string_view name) {
  if (name == "cpu") return {Device::cpu, "cpu"};
  if (name == "cuda") return working_gpu();
  if (name != "auto") throw UsageError("the device must be auto, cpu or cuda, not \"{}\"", name);
  try {
    return working_gpu();
  } catch (const Error& error) {
    return {Device::cpu, fmt::format("cpu ({})", error.what())};
  }
}

void synchronize(Device device) {
  if (device == Device::cuda) kernels::cuda::synchronize();
}

}  // namespace limbic
