#pragma once

#include "limbic/kernels/index.h"

namespace limbic::kernels::cuda {

/// y[i] = the sum over p of parts[p, i], + bias[i % columns], then ReLU if asked. The order of the sum is fixed.
struct SumParts {
  const float* parts;  ///< [count, size + tail_size]
  Index count;
  float* y;  ///< [size]; may be the only part; null if not wanted
  Index size;
  float* tail = nullptr;  ///< [tail_size]: where the sums after the first `size` go; null if not wanted
  Index tail_size = 0;
  const float* bias = nullptr;  ///< [columns], or null
  Index columns = 1;
  bool relu = false;
};
void sum_parts(const SumParts& sum);

}  // namespace limbic::kernels::cuda
