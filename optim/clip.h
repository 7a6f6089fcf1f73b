#pragma once

#include <vector>

#include "limbic/tensor/tensor.h"

// Call these between backward() and the optimiser's step().

namespace limbic {

/// Scales all gradients by one factor so that their joint Euclidean norm is at most `limit`. Returns the norm before.
Tensor clip_gradient_norm(const std::vector<Tensor>& parameters, double limit);

/// Holds each gradient value inside [-limit, limit].
void clip_gradient_values(const std::vector<Tensor>& parameters, double limit);

}  // namespace limbic
