#pragma once

#include "limbic/tensor/tensor.h"

namespace limbic {

/// y = (x - mean) / sqrt(variance + epsilon), with the mean and variance of each sample: the values along all axes from
/// `first_axis` on. x is float32 or uint8.
Tensor standardize(const Tensor& x, int first_axis = 1, double epsilon = 1e-5);

}  // namespace limbic
