#include "limbic/tensor/ops/views.h"

#include <algorithm>
#include <bitset>

#include "limbic/kernels/error.h"
#include "limbic/tensor/autograd.h"
#include "limbic/tensor/operands.h"
#include "limbic/tensor/ops/reduce.h"

// The gradient of a rearrangement is the opposite rearrangement of dy.

namespace limbic {

Tensor reshape(const Tensor& x, Shape shape) {
  const Shape asked = shape;
  if (std::ranges::count(shape, -1) == 1) {
    const int free_axis = static_cast<int>(std::ranges::find(shape, -1) - shape.begin());
    const Index others = shape.with(free_axis, 1).count();
    if (others > 0) shape[free_axis] = x.count() / others;
  }
  if (std::ranges::any_of(shape, [](Index size) { return size < 0; }) || shape.count() != x.count()) {
    throw Error("reshape: the {} values of {} do not make {}", x.count(), x.shape(), asked);
  }
  return record(contiguous(x.detach()).view(shape, contiguous_strides(shape)), {x},
                [before = x.shape()](const Tensor& dy) { return Gradients{reshape(dy, before)}; });
}

Tensor flatten(const Tensor& x, int first_axis) {
  const int axis = x.shape().axis(first_axis, "flatten");
  return reshape(x, x.shape().first(axis) + Shape{x.shape().from(axis).count()});
}

Tensor unsqueeze(const Tensor& x, int axis) {
  if (axis < -x.rank() - 1 || axis > x.rank())
    throw Error("unsqueeze: shape {} cannot get an axis {}", x.shape(), axis);
  const int at = axis < 0 ? axis + x.rank() + 1 : axis;
  const auto insert = [at](const Shape& shape) { return shape.first(at) + Shape{1} + shape.from(at); };
  return record(x.view(insert(x.shape()), insert(x.strides())), {x},
                [before = x.shape()](const Tensor& dy) { return Gradients{reshape(dy, before)}; });
}

Tensor permute(const Tensor& x, const Shape& order) {
  Shape shape = order;
  Shape strides = order;
  Shape inverse = order;
  std::bitset<max_rank> used;
  for (int i = 0; i < order.rank() && order.rank() == x.rank(); ++i) {
    const int axis = x.shape().axis(static_cast<int>(order[i]), "permute");
    shape[i] = x.shape()[axis];
    strides[i] = x.strides()[axis];
    inverse[axis] = i;
    used.set(axis);
  }
  if (order.rank() != x.rank() || static_cast<int>(used.count()) != x.rank()) {
    throw Error("permute: {} is not an order of the axes of {}", order, x.shape());
  }
  return record(x.view(shape, strides), {x}, [inverse](const Tensor& dy) { return Gradients{permute(dy, inverse)}; });
}

Tensor transpose(const Tensor& x, int a, int b) {
  Shape order = x.shape();
  for (int axis = 0; axis < x.rank(); ++axis) order[axis] = axis;
  std::swap(order[x.shape().axis(a, "transpose")], order[x.shape().axis(b, "transpose")]);
  return permute(x, order);
}

Tensor broadcast_to(const Tensor& x, const Shape& shape) {
  if (broadcast_shapes(x.shape(), shape, "broadcast_to") != shape) {
    throw Error("broadcast_to: {} does not stretch to {}", x.shape(), shape);
  }
  return record(x.view(shape, broadcast_strides(x, shape)), {x},
                [before = x.shape()](const Tensor& dy) { return Gradients{sum_to(dy, before)}; });
}

Tensor slice(const Tensor& x, int axis, Range range) {
  axis = x.shape().axis(axis, "slice");
  const Index size = x.shape()[axis];
  const auto resolve = [size](Index at) { return at == Range::to_end ? size : at < 0 ? at + size : at; };
  const Index begin = resolve(range.begin);
  const Index end = resolve(range.end);
  if (begin < 0 || begin > end || end > size || range.step < 1) {
    throw Error("slice: {} to {} in steps of {} is no range of axis {} of {}", range.begin,
                range.end == Range::to_end ? size : range.end, range.step, axis, x.shape());
  }
  const Index step = std::min(range.step, std::max<Index>(size, 1));
  const Index stride = x.strides()[axis];
  const Tensor y =
      x.view(x.shape().with(axis, ceil_div(end - begin, step)), x.strides().with(axis, stride * step), begin * stride);
  return record(y, {x}, [before = x.shape(), axis, range](const Tensor& dy) {
    const Tensor dx = Tensor::zeros(before, DType::float32, dy.device());
    slice(dx, axis, range).assign(dy);
    return Gradients{dx};
  });
}

Tensor select(const Tensor& x, int axis, Index position) {
  axis = x.shape().axis(axis, "select");
  const Index size = x.shape()[axis];
  if (position < -size || position >= size) {
    throw Error("select: axis {} of {} has no position {}", axis, x.shape(), position);
  }
  const Index begin = position < 0 ? position + size : position;
  const Tensor one = slice(x, axis, {begin, begin + 1});
  return record(one.view(x.shape().without(axis), x.strides().without(axis)), {one},
                [axis](const Tensor& dy) { return Gradients{unsqueeze(dy, axis)}; });
}

}  // namespace limbic
