#pragma once

#include "limbic/tensor/tensor.h"

// Reductions over one axis, or over all values. A negative axis counts from the end.

namespace limbic {

/// Whether a reduced axis goes, or stays with size 1 so that the result broadcasts against the input.
enum class Axis { drop, keep };

Tensor sum(const Tensor& x);
Tensor sum(const Tensor& x, int axis, Axis reduced = Axis::drop);
Tensor mean(const Tensor& x);
Tensor mean(const Tensor& x, int axis, Axis reduced = Axis::drop);

/// The mean squared distance from the mean (divided by n, not n - 1).
Tensor variance(const Tensor& x, int axis, Axis reduced = Axis::drop);

/// Ties share the gradient equally.
Tensor max(const Tensor& x);
Tensor max(const Tensor& x, int axis, Axis reduced = Axis::drop);
Tensor min(const Tensor& x);
Tensor min(const Tensor& x, int axis, Axis reduced = Axis::drop);

/// The position of the first maximum, as int32.
Tensor argmax(const Tensor& x, int axis = -1);

/// Sums over the axes along which `shape` broadcasts to x: the opposite of broadcast_to.
Tensor sum_to(const Tensor& x, const Shape& shape);

}  // namespace limbic
