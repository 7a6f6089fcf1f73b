#include "limbic/kernels/launch.h"

#include "limbic/kernels/error.h"

namespace limbic::kernels {

void throw_no_cuda_kernel() { throw Error("this op has no CUDA kernel in this build; use the CPU"); }

}  // namespace limbic::kernels
