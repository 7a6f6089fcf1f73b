#include "limbic/optim/clip.h"

#include "limbic/kernels/error.h"
#include "limbic/tensor/ops/elementwise.h"
#include "limbic/tensor/ops/join.h"
#include "limbic/tensor/ops/map.h"
#include "limbic/tensor/ops/reduce.h"

namespace limbic {
namespace {

std::vector<Tensor> gradients_to_clip(const char* op, const std::vector<Tensor>& parameters, double limit) {
  if (!(limit > 0)) throw Error("{}: the limit must be above 0, not {}", op, limit);
  std::vector<Tensor> gradients;
  for (const Tensor& parameter : parameters) {
    if (parameter.grad().defined()) gradients.push_back(parameter.grad());
  }
  if (gradients.empty()) throw Error("{}: no parameter has a gradient; call backward() first", op);
  return gradients;
}

}  // namespace

Tensor clip_gradient_norm(const std::vector<Tensor>& parameters, double limit) {
  const std::vector<Tensor> gradients = gradients_to_clip("clip_gradient_norm", parameters, limit);
  std::vector<Tensor> squares;
  squares.reserve(gradients.size());
  for (const Tensor& gradient : gradients) squares.push_back(sum(square(gradient)));
  Tensor norm = sqrt(sum(stack(squares)));
  const Tensor factor = minimum(limit / norm, scalar_beside(norm, 1));
  for (const Tensor& gradient : gradients) map_into(gradient, Function::multiply, gradient, factor);
  return norm;
}

void clip_gradient_values(const std::vector<Tensor>& parameters, double limit) {
  for (const Tensor& gradient : gradients_to_clip("clip_gradient_values", parameters, limit)) {
    gradient.assign(clamp(gradient, -limit, limit));
  }
}

}  // namespace limbic
