#pragma once

#include "limbic/tensor/noise.h"

namespace limbic {

/// Zeroes each value with probability `rate` and scales the others up, which keeps the mean.
Tensor dropout(const Tensor& x, double rate, Noise& noise);

}  // namespace limbic
