#pragma once

#include "limbic/tensor/tensor.h"

namespace limbic {

/// e^x / sum of e^x along an axis, and its logarithm. Neither overflows.
Tensor softmax(const Tensor& x, int axis = -1);
Tensor log_softmax(const Tensor& x, int axis = -1);

}  // namespace limbic
