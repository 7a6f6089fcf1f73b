#include "limbic/kernels/cuda/device.h"

#include "limbic/kernels/cuda/runtime.h"
#include "limbic/kernels/cuda/stream.h"

namespace limbic::kernels::cuda {
namespace {

thread_local const char* last_kernel = "none";

/// Of the first GPU that CUDA_VISIBLE_DEVICES leaves.
int attribute(cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, 0), "looking for a GPU");
  return value;
}

}  // namespace

void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or a later call would report it again
  switch (status) {
    case cudaErrorInsufficientDriver:
      throw Error("no GPU can be used: there is no NVIDIA driver, or it is older than CUDA {}", CUDART_VERSION / 1000);
    case cudaErrorNoDevice: throw Error("no GPU can be used: the NVIDIA driver finds none");
    default:
      throw Error("CUDA failed in {}: {} ({}; the last kernel queued was {})", doing, cudaGetErrorString(status),
                  cudaGetErrorName(status), last_kernel);
  }
}

Properties properties() {
  return {attribute(cudaDevAttrMultiProcessorCount),
          10 * attribute(cudaDevAttrComputeCapabilityMajor) + attribute(cudaDevAttrComputeCapabilityMinor),
          attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin)};
}

std::string gpu_name() {
  const int capability = properties().capability;
  cudaDeviceProp gpu{};
  check(cudaGetDeviceProperties(&gpu, 0), "looking for a GPU");
  std::string name = gpu.name;
  if (capability < 75) {
    throw Error("no GPU can be used: the {} has compute capability {}, and 7.5 is needed", name, capability / 10.0);
  }
  return name;
}

cudaStream_t prepare_launch(const char* name, const void* kernel, Index shared_bytes) {
  last_kernel = name;
  if (shared_bytes > 48 << 10) {
    // Always the most, so that threads which launch one kernel in different sizes cannot undo each other.
    const auto most = static_cast<int>(properties().shared_bytes);
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most), name);
  }
  return current_stream().handle;
}

const char* last_launch() { return last_kernel; }

}  // namespace limbic::kernels::cuda
