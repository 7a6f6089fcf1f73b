#pragma once

#include <limits>

#include "limbic/tensor/tensor.h"

// Ops that only rearrange. They take any element type and share their input's memory. A negative axis or position
// counts from the end.

namespace limbic {

/// One size may be -1, for "whatever is left". Copies only if x is not contiguous.
Tensor reshape(const Tensor& x, Shape shape);
/// Joins the axes from `first_axis` on into one.
Tensor flatten(const Tensor& x, int first_axis = 1);
/// Inserts an axis of size 1, which becomes axis `axis` of the result.
Tensor unsqueeze(const Tensor& x, int axis);

/// Axis i of the result is axis order[i] of x.
Tensor permute(const Tensor& x, const Shape& order);
Tensor transpose(const Tensor& x, int a = -2, int b = -1);

/// Stretches axes of size 1, and adds leading ones.
Tensor broadcast_to(const Tensor& x, const Shape& shape);

struct Range {
  static constexpr Index to_end = std::numeric_limits<Index>::max();
  Index begin = 0;
  Index end = to_end;
  Index step = 1;
};
/// Positions begin, begin + step, ... below end. A range that leaves the axis is an error.
Tensor slice(const Tensor& x, int axis, Range range);
/// One position, with the axis removed.
Tensor select(const Tensor& x, int axis, Index position);

}  // namespace limbic
