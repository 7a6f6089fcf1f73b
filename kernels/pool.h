#pragma once

#include "limbic/kernels/launch.h"
#include "limbic/kernels/window.h"

namespace limbic::kernels {

enum class Pooling { max, average };

struct PoolShape {
  Pooling pooling;
  Index batch, channels;
  WindowAxis height, width;
};

/// y = the maximum or mean of each window. Padding takes no part in either.
struct Pool {
  PoolShape shape;
  const float* x;  ///< [batch, height.input, width.input, channels]
  float* y;        ///< [batch, height.output, width.output, channels]
};
void run(OnReference, const Pool& pool);
void run(OnCpu, const Pool& pool);
void run(OnCuda, const Pool& pool);
Work work_of(const Pool& pool);

/// Each window's dy goes to its first maximum, or in equal shares to all of its inputs.
struct PoolGradient {
  PoolShape shape;
  const float* x;   ///< for max pooling only
  const float* y;   ///< for max pooling only
  const float* dy;  ///< as y
  float* dx;        ///< as x
};
void run(OnReference, const PoolGradient& pool);
void run(OnCpu, const PoolGradient& pool);
void run(OnCuda, const PoolGradient& pool);
Work work_of(const PoolGradient& pool);

}  // namespace limbic::kernels
