#pragma once

#include "limbic/kernels/index.h"
#include "limbic/kernels/launch.h"

namespace limbic::kernels {

/// y[i] = x[indices[i]], for rows of any type. An index that is no row of x is an error.
struct Take {
  Index rows, row_bytes, count;
  const void* x;                ///< [rows, row_bytes]
  const std::int32_t* indices;  ///< [count]
  void* y;                      ///< [count, row_bytes]
};
void run(OnHost, const Take& take);
void run(OnCuda, const Take& take);
Work work_of(const Take& take);

/// dx[r] = the sum of dy[i] over the i that took row r
struct TakeGradient {
  Index rows, row_size, count;
  const std::int32_t* indices;  ///< [count]
  const float* dy;              ///< [count, row_size]
  float* dx;                    ///< [rows, row_size]
};
void run(OnHost, const TakeGradient& take);
void run(OnCuda, const TakeGradient& take);
Work work_of(const TakeGradient& take);

}  // namespace limbic::kernels
