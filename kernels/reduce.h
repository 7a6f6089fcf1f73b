#pragma once

#include "limbic/kernels/index.h"
#include "limbic/kernels/launch.h"

namespace limbic::kernels {

enum class Reduction { sum, max, min };

/// y[o, i] = the sum, maximum or minimum over n of x[o, n, i]
struct Reduce {
  Reduction reduction;
  Index outer, length, inner;
  const float* x;  ///< [outer, length, inner]
  float* y;        ///< [outer, inner]
};
void run(OnReference, const Reduce& reduce);
void run(OnCpu, const Reduce& reduce);
void run(OnCuda, const Reduce& reduce);
Work work_of(const Reduce& reduce);

/// position[o, i] = the first n at which x[o, n, i] is largest
struct ArgMax {
  Index outer, length, inner;
  const float* x;          ///< [outer, length, inner]
  std::int32_t* position;  ///< [outer, inner]
};
void run(OnHost, const ArgMax& argmax);
void run(OnCuda, const ArgMax& argmax);
Work work_of(const ArgMax& argmax);

}  // namespace limbic::kernels
