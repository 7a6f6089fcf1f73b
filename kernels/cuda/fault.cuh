#pragma once

#include <cuda_runtime.h>

#include <string>

#include "limbic/kernels/cuda/device.h"

namespace limbic::kernels::cuda {

/// How a kernel refuses bad input, such as a label that is no class. The host makes a Fault and passes it as an
/// argument; if a thread reports it, the next synchronisation throws the message. The kernel goes on, inside its
/// bounds.
class Fault {
 public:
  /// `message` has up to three {} for the values.
  explicit Fault(const std::string& message) : record_(fault_record()), message_(fault_number(message)) {}

  __device__ void report(Index a = 0, Index b = 0, Index c = 0) const {
    if (atomicCAS(&record_->message, 0, message_) != 0) return;
    record_->values[0] = a;
    record_->values[1] = b;
    record_->values[2] = c;
  }

 private:
  FaultRecord* record_;
  int message_;
};

}  // namespace limbic::kernels::cuda
