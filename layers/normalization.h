#pragma once

#include "limbic/layers/stateless.h"
#include "limbic/tensor/ops/normalization.h"

namespace limbic {

/// Brings each sample, the values along all axes from `first_axis` on, to mean 0 and variance 1. It takes uint8 too.
class Standardize : public Apply {
 public:
  explicit Standardize(int first_axis = 1, double epsilon = 1e-5)
      : Apply("Standardize", [=](const Tensor& x) { return standardize(x, first_axis, epsilon); }) {}
};

}  // namespace limbic
