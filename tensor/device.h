#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "limbic/kernels/cuda/runtime.h"
#include "limbic/kernels/cuda/vendor/choice.h"
#include "limbic/kernels/launch.h"
#include "limbic/kernels/precision.h"

namespace limbic {

struct DeviceChoice {
  Device device;
  std::string description;  ///< "cuda (NVIDIA H100, tf32)", or "cpu" with the reason if a GPU was looked for
};

/// "cpu"; "cuda", which throws unless a GPU works; or "auto", which is the GPU if one works and else the CPU.
DeviceChoice choose_device(std::string_view name);

/// Waits until a GPU has done this thread's ops, and throws what went wrong in them. Reading a value does so too.
void synchronize(Device device);

/// While it lives, this thread's ops on a GPU have a stream of their own, so that runs in several threads go side by
/// side. A tensor that such runs share must be made before them and outlive them.
class RunScope {
 public:
  explicit RunScope(Device device) {
    if (device == Device::cuda) stream_.emplace();
  }

 private:
  std::optional<kernels::cuda::StreamScope> stream_;
};

}  // namespace limbic
