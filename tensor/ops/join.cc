#include "limbic/tensor/ops/join.h"

#include "limbic/kernels/error.h"
#include "limbic/kernels/take.h"
#include "limbic/tensor/autograd.h"
#include "limbic/tensor/operands.h"
#include "limbic/tensor/ops/views.h"

namespace limbic {

/// Each part's gradient is its own slice of dy.
Tensor concatenate(const std::vector<Tensor>& parts, int axis) {
  if (parts.empty()) throw Error("concatenate: there are no tensors to join");
  const Tensor& first = parts[0];
  axis = first.shape().axis(axis, "concatenate");
  std::vector<Range> ranges;
  Index length = 0;
  for (const Tensor& part : parts) {
    if (part.rank() != first.rank() || part.shape().without(axis) != first.shape().without(axis)) {
      throw Error("concatenate: {} and {} may differ only along axis {}", first.shape(), part.shape(), axis);
    }
    if (part.dtype() != first.dtype() || part.device() != first.device()) {
      throw Error("concatenate: {} is {} on {} but {} is {} on {}", first.shape(), name_of(first.dtype()),
                  name_of(first.device()), part.shape(), name_of(part.dtype()), name_of(part.device()));
    }
    ranges.push_back({length, length + part.size(axis)});
    length += part.size(axis);
  }
  const Tensor y = Tensor::empty(first.shape().with(axis, length), first.dtype(), first.device());
  for (std::size_t i = 0; i < parts.size(); ++i) slice(y, axis, ranges[i]).assign(parts[i]);
  return record(y, parts, [axis, ranges](const Tensor& dy) {
    Gradients gradients;
    for (const Range& range : ranges) gradients.push_back(slice(dy, axis, range));
    return gradients;
  });
}

Tensor stack(const std::vector<Tensor>& parts, int axis) {
  if (parts.empty()) throw Error("stack: there are no tensors to join");
  std::vector<Tensor> layers;
  for (const Tensor& part : parts) {
    check_shape("stack", "a tensor", part, parts[0].shape());
    layers.push_back(unsqueeze(part, axis));
  }
  return concatenate(layers, axis);
}

/// A row that was taken several times gets the sum of their gradients.
Tensor take(const Tensor& x, const Tensor& indices) {
  const Index rows = x.shape()[x.shape().axis(0, "take")];
  check_indices("take", "the index tensor", indices, x.device());
  const Tensor source = contiguous(x.detach());
  const Tensor picks = contiguous(indices);
  const Shape row = x.shape().from(1);
  const Tensor y = Tensor::empty(indices.shape() + row, x.dtype(), x.device());
  launch(x.device(), kernels::Take{rows, row.count() * size_of(x.dtype()), picks.count(), source.raw_data(),
                                   picks.data<std::int32_t>(), y.raw_data()});
  return record(y, {x}, [rows, row, picks](const Tensor& dy) {
    const Tensor dx = empty_beside(dy, Shape{rows} + row);
    launch(dy.device(), kernels::TakeGradient{rows, row.count(), picks.count(), picks.data<std::int32_t>(),
                                              contiguous(dy).data(), dx.data()});
    return Gradients{dx};
  });
}

}  // namespace limbic
