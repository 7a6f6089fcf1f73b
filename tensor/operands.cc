#include "limbic/tensor/operands.h"

#include "limbic/kernels/error.h"
#include "limbic/tensor/autograd.h"

namespace limbic {
namespace {

void check_input(std::string_view op, std::string_view role, const Tensor& input, DType dtype, Device device) {
  if (!input.defined()) throw Error("{}: {} is undefined", op, role);
  if (input.dtype() != dtype) {
    throw Error("{}: {} {} holds {} but must hold {}; see cast()", op, role, input.shape(), name_of(input.dtype()),
                name_of(dtype));
  }
  if (input.device() != device) {
    throw Error("{}: {} {} is on {} but the other inputs are on {}", op, role, input.shape(), name_of(input.device()),
                name_of(device));
  }
}

}  // namespace

Device check_floats(std::string_view op, std::initializer_list<Tensor> inputs, std::initializer_list<Tensor> optional) {
  const Device device = inputs.begin()->defined() ? inputs.begin()->device() : Device::cpu;
  for (const Tensor& input : inputs) check_input(op, "an input", input, DType::float32, device);
  for (const Tensor& input : optional) {
    if (input.defined()) check_input(op, "an input", input, DType::float32, device);
  }
  return device;
}

void check_indices(std::string_view op, std::string_view role, const Tensor& indices, Device device) {
  check_input(op, role, indices, DType::int32, device);
}

void check_shape(std::string_view op, std::string_view role, const Tensor& input, const Shape& expected) {
  if (input.defined() && input.shape() != expected) {
    throw Error("{}: {} is {} but must be {}", op, role, input.shape(), expected);
  }
}

Shape broadcast_strides(const Tensor& x, const Shape& shape) {
  Shape strides = shape;
  for (int axis = -1; axis >= -shape.rank(); --axis) {
    strides[axis] = axis >= -x.rank() && x.shape()[axis] == shape[axis] ? x.strides()[axis] : 0;
  }
  return strides;
}

Tensor contiguous(const Tensor& x) {
  if (x.is_contiguous()) return x;
  return record(x.clone(), {x}, [](const Tensor& dy) { return Gradients{dy}; });
}

}  // namespace limbic
