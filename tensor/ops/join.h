#pragma once

#include <vector>

#include "limbic/tensor/tensor.h"

// Ops that copy parts of tensors, of any element type, into a new one.

namespace limbic {

/// Joins tensors end to end along an axis. All their other sizes must match.
Tensor concatenate(const std::vector<Tensor>& parts, int axis = -1);

/// Joins tensors of one shape along a new axis.
Tensor stack(const std::vector<Tensor>& parts, int axis = 0);

/// The rows of x [rows, ...] at int32 `indices` of any shape, as [indices..., ...]: an embedding, or a batch.
Tensor take(const Tensor& x, const Tensor& indices);

}  // namespace limbic
