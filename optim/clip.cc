#include "limbic/optim/clip.h"

#include "limbic/kernels/error.h"
#include "limbic/kernels/update.h"
#include "limbic/tensor/operands.h"
#include "limbic/tensor/ops/elementwise.h"
#include "limbic/tensor/ops/map.h"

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
  std::vector<kernels::UpdateSlot> slots;
  for (const Tensor& gradient : gradients) {
    check_floats("clip_gradient_norm", {gradients[0], gradient});
    slots.push_back({.count = gradient.count(), .gradient = gradient.data()});
  }
  Tensor norm = empty_beside(gradients[0], {});
  const Tensor factor = empty_beside(norm, {});
  launch(norm.device(), kernels::GradientNorm{slots, static_cast<float>(limit), norm.data(), factor.data()});
  for (const Tensor& gradient : gradients) map_into(gradient, Function::multiply, gradient, factor);
  return norm;
}

void clip_gradient_values(const std::vector<Tensor>& parameters, double limit) {
  for (const Tensor& gradient : gradients_to_clip("clip_gradient_values", parameters, limit)) {
    gradient.assign(clamp(gradient, -limit, limit));
  }
}

}  // namespace limbic
