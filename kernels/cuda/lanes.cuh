#pragma once

#include <cuda_runtime.h>

#include <cmath>

// A GPU thread computes the shared equations on one float. Include the other -inl.h files inside this namespace.

#define LIMBIC_LANES __device__

namespace limbic::kernels::cuda {

using Lanes = float;
using std::abs, std::exp, std::expm1, std::floor, std::log, std::sqrt, std::tanh;

__device__ inline Lanes splat(float value) { return value; }
__device__ inline Lanes select(bool condition, Lanes yes, Lanes no) { return condition ? yes : no; }
__device__ inline bool is_nan(Lanes x) { return std::isnan(x); }

#include "limbic/kernels/activations-inl.h"

}  // namespace limbic::kernels::cuda
