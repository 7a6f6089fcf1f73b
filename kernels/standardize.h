#pragma once

#include "limbic/kernels/dtype.h"
#include "limbic/kernels/launch.h"

namespace limbic::kernels {

/// y = (x - mean) scale, with scale = 1 / sqrt(variance + epsilon); for each row by its own mean and variance.
struct Standardize {
  Index rows, length;
  double epsilon;
  const void* x;  ///< [rows, length]
  DType type;     ///< x's: float32 or uint8
  float* y;       ///< [rows, length]
  float* scale;   ///< [rows]
};
void run(OnReference, const Standardize& standardize);
void run(OnCpu, const Standardize& standardize);
void run(OnCuda, const Standardize& standardize);
Work work_of(const Standardize& standardize);

/// dx = scale (dy - mean(dy) - y mean(dy y)), for each row
struct StandardizeGradient {
  Index rows, length;
  const float* y;
  const float* scale;
  const float* dy;
  float* dx;
};
void run(OnReference, const StandardizeGradient& standardize);
void run(OnCpu, const StandardizeGradient& standardize);
void run(OnCuda, const StandardizeGradient& standardize);
Work work_of(const StandardizeGradient& standardize);

}  // namespace limbic::kernels
