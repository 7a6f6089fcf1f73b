#pragma once

#include "limbic/tensor/tensor.h"

namespace limbic {

/// [..., m, k] x [..., k, n] -> [..., m, n], with the leading axes broadcast. A vector counts as one row on the left
/// and as one column on the right. Transposed views are read in place.
Tensor matmul(const Tensor& a, const Tensor& b);

/// y = x weights + bias:  [..., inputs] x [inputs, outputs] + [outputs]. The bias may be undefined.
Tensor linear(const Tensor& x, const Tensor& weights, const Tensor& bias = {});

/// relu(linear(...)) in one kernel.
Tensor linear_relu(const Tensor& x, const Tensor& weights, const Tensor& bias = {});

}  // namespace limbic
