#include "limbic/tensor/ops/softmax.h"

#include "limbic/kernels/softmax.h"
#include "limbic/tensor/autograd.h"
#include "limbic/tensor/operands.h"
#include "limbic/tensor/ops/elementwise.h"
#include "limbic/tensor/ops/reduce.h"
#include "limbic/tensor/ops/views.h"

namespace limbic {
namespace {

/// Outside any graph.
Tensor log_probabilities(const char* op, const Tensor& x, int axis) {
  const Device device = check_floats(op, {x});
  const Tensor rows = contiguous(transpose(x.detach(), x.shape().axis(axis, op), -1));
  const Tensor y = empty_beside(x, rows.shape());
  if (y.count() > 0) launch(device, kernels::LogSoftmax{y.count() / y.size(-1), y.size(-1), rows.data(), y.data()});
  return transpose(y, axis, -1);
}

}  // namespace

/// y = e^x / sum of e^x;  dx = y (dy - sum of dy y)
Tensor softmax(const Tensor& x, int axis) {
  const Tensor y = exp(log_probabilities("softmax", x, axis));
  return record(y, {x}, [y, axis](const Tensor& dy) { return Gradients{y * (dy - sum(dy * y, axis, Axis::keep))}; });
}

/// y = x - ln(sum of e^x);  dx = dy - e^y (sum of dy)
Tensor log_softmax(const Tensor& x, int axis) {
  const Tensor y = log_probabilities("log_softmax", x, axis);
  return record(y, {x}, [y, axis](const Tensor& dy) { return Gradients{dy - exp(y) * sum(dy, axis, Axis::keep)}; });
}

}  // namespace limbic
