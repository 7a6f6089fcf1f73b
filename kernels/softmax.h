#pragma once

#include "limbic/kernels/index.h"
#include "limbic/kernels/launch.h"

namespace limbic::kernels {

/// y = x - ln(sum of e^x) along each row. The row's maximum is subtracted first, so that e^x cannot overflow.
struct LogSoftmax {
  Index rows, length;
  const float* x;  ///< [rows, length]
  float* y;        ///< [rows, length]
};
void run(OnReference, const LogSoftmax& softmax);
void run(OnCpu, const LogSoftmax& softmax);
void run(OnCuda, const LogSoftmax& softmax);
Work work_of(const LogSoftmax& softmax);

/// loss = -sum of w[r] log_p[r, labels[r]] / sum of w[r], with w[r] the weight of row r's class; and its gradient with
/// respect to the logits, w[r] (p[r, c] - [c = labels[r]]) / sum of w[r]. If all w[r] are 0, so are both.
struct CrossEntropy {
  Index rows, classes;
  const float* log_p;          ///< [rows, classes]
  const std::int32_t* labels;  ///< [rows]; one that is no class is an error
  const float* class_weights;  ///< [classes], or null for all 1
  float* loss;                 ///< [1]
  float* dlogits;              ///< [rows, classes], or null
};
void run(OnHost, const CrossEntropy& entropy);
void run(OnCuda, const CrossEntropy& entropy);
Work work_of(const CrossEntropy& entropy);

}  // namespace limbic::kernels
