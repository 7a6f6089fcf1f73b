#include "limbic/tensor/ops/normalization.h"

#include "limbic/kernels/error.h"
#include "limbic/kernels/standardize.h"
#include "limbic/tensor/autograd.h"
#include "limbic/tensor/operands.h"

namespace limbic {
namespace {

void check_epsilon(const char* op, double epsilon) {
  if (!(epsilon > 0)) throw Error("{}: epsilon must be above 0, not {}", op, epsilon);
}

}  // namespace

Tensor standardize(const Tensor& x, int first_axis, double epsilon) {
  const Device device = x.dtype() == DType::uint8 ? x.device() : check_floats("standardize", {x});
  check_epsilon("standardize", epsilon);
  const int axis = x.shape().axis(first_axis, "standardize");
  const Index length = x.shape().from(axis).count();
  const Index rows = length > 0 ? x.count() / length : 0;
  const Tensor y = empty_beside(x, x.shape());
  const Tensor scale = empty_beside(x, {rows});
  launch(device, kernels::Standardize{rows, length, epsilon, contiguous(x.detach()).raw_data(), x.dtype(), y.data(),
                                      scale.data()});
  return record(y, {x}, [rows, length, y, scale](const Tensor& dy) {
    const Tensor dx = empty_beside(y, y.shape());
    launch(y.device(),
           kernels::StandardizeGradient{rows, length, y.data(), scale.data(), contiguous(dy).data(), dx.data()});
    return Gradients{dx};
  });
}

}  // namespace limbic
