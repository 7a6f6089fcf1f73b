#pragma once

#include <cuda_runtime.h>

#include <string>

#include "limbic/kernels/index.h"

// The host's side of grid.cuh and fault.cuh.

namespace limbic::kernels::cuda {

/// Throws an Error that says what failed while `doing` what, unless the status is a success.
void check(cudaError_t status, const char* doing);

/// Readies a kernel's launch, and gives the stream for it.
cudaStream_t prepare_launch(const char* name, const void* kernel, Index shared_bytes);
/// The name of the kernel that this thread launched last.
const char* last_launch();

/// A stream's first fault. It lies in pinned host memory, so looking for one costs no copy.
struct FaultRecord {
  int message;  ///< 0 if there is none
  Index values[3];
};

/// The current stream's.
FaultRecord* fault_record();
/// The number by which a FaultRecord refers to a message.
int fault_number(const std::string& message);

}  // namespace limbic::kernels::cuda
