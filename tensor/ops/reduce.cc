#include "limbic/tensor/ops/reduce.h"

#include "limbic/kernels/error.h"
#include "limbic/kernels/reduce.h"
#include "limbic/tensor/autograd.h"
#include "limbic/tensor/operands.h"
#include "limbic/tensor/ops/elementwise.h"
#include "limbic/tensor/ops/views.h"

namespace limbic {
namespace {

using kernels::Reduction;

/// A tensor seen as [outer, length, inner] round one axis.
struct AxisSplit {
  AxisSplit(const char* op, const Tensor& x, int axis_from_either_end)
      : device(check_floats(op, {x})),
        axis(x.shape().axis(axis_from_either_end, op)),
        outer(x.shape().first(axis).count()),
        length(x.shape()[axis]),
        inner(x.shape().from(axis + 1).count()) {}

  Device device;
  int axis;
  Index outer, length, inner;
};

/// Outside any graph, and with the axis kept.
Tensor reduce(const char* op, Reduction reduction, const Tensor& x, int axis) {
  const AxisSplit split(op, x, axis);
  const Shape shape = x.shape().with(split.axis, 1);
  if (split.length == 0 && reduction != Reduction::sum) throw Error("{}: axis {} of {} is empty", op, axis, x.shape());
  if (x.count() == 0) return Tensor::zeros(shape, DType::float32, split.device);
  Tensor y = empty_beside(x, shape);
  launch(split.device,
         kernels::Reduce{reduction, split.outer, split.length, split.inner, contiguous(x.detach()).data(), y.data()});
  return y;
}

Tensor finish(const Tensor& y, int axis, Axis reduced) {
  return reduced == Axis::keep ? y : reshape(y, y.shape().without(y.shape().axis(axis, "reduce")));
}

/// y = the extreme of x;  dx = dy / (the number of ties) where x = y
Tensor extreme(const char* op, Reduction reduction, const Tensor& x, int axis) {
  const Tensor y = reduce(op, reduction, x, axis);
  return record(y, {x}, [x, y, axis](const Tensor& dy) {
    const Tensor is_extreme = equal(x, y);
    return Gradients{is_extreme * (dy / sum(is_extreme, axis, Axis::keep))};
  });
}

Tensor all_values(const Tensor& x) { return reshape(x, {x.count()}); }

}  // namespace

/// y = the sum of x;  dx = dy, at every position that was summed
Tensor sum(const Tensor& x, int axis, Axis reduced) {
  const Tensor y = record(reduce("sum", Reduction::sum, x, axis), {x},
                          [before = x.shape()](const Tensor& dy) { return Gradients{broadcast_to(dy, before)}; });
  return finish(y, axis, reduced);
}

Tensor mean(const Tensor& x, int axis, Axis reduced) {
  const Index length = AxisSplit("mean", x, axis).length;
  if (length == 0) throw Error("mean: axis {} of {} is empty", axis, x.shape());
  return sum(x, axis, reduced) / length;
}

Tensor variance(const Tensor& x, int axis, Axis reduced) {
  return mean(square(x - mean(x, axis, Axis::keep)), axis, reduced);
}

Tensor max(const Tensor& x, int axis, Axis reduced) {
  return finish(extreme("max", Reduction::max, x, axis), axis, reduced);
}

Tensor min(const Tensor& x, int axis, Axis reduced) {
  return finish(extreme("min", Reduction::min, x, axis), axis, reduced);
}

Tensor sum(const Tensor& x) { return sum(all_values(x), 0); }
Tensor mean(const Tensor& x) { return mean(all_values(x), 0); }
Tensor max(const Tensor& x) { return max(all_values(x), 0); }
Tensor min(const Tensor& x) { return min(all_values(x), 0); }

Tensor argmax(const Tensor& x, int axis) {
  const AxisSplit split("argmax", x, axis);
  if (split.length == 0) throw Error("argmax: axis {} of {} is empty", axis, x.shape());
  Tensor position = Tensor::empty(x.shape().without(split.axis), DType::int32, split.device);
  launch(split.device, kernels::ArgMax{split.outer, split.length, split.inner, contiguous(x.detach()).data(),
                                       position.data<std::int32_t>()});
  return position;
}

Tensor sum_to(const Tensor& x, const Shape& shape) {
  if (x.shape() == shape) return x;
  if (broadcast_shapes(shape, x.shape(), "sum_to") != x.shape()) {
    throw Error("sum_to: {} does not stretch to {}", shape, x.shape());
  }
  Tensor y = x;
  const int added_axes = x.rank() - shape.rank();
  if (added_axes > 0) y = sum(reshape(x, Shape{x.shape().first(added_axes).count()} + x.shape().from(added_axes)), 0);
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (y.size(axis) != shape[axis]) y = sum(y, axis, Axis::keep);
  }
  return y;
}

}  // namespace limbic
