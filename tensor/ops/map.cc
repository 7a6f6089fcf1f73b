#include "limbic/tensor/ops/map.h"

#include "limbic/tensor/operands.h"

namespace limbic {

namespace {

Tensor map_to(const Shape& shape, Function function, const Tensor& a, const Tensor& b = {}, const Tensor& c = {}) {
  Tensor y = empty_beside(a, shape);
  map_into(y, function, a, b, c);
  return y;
}

}  // namespace

Tensor map(std::string_view op, Function function, const Tensor& a) {
  check_floats(op, {a});
  return map_to(a.shape(), function, a);
}

Tensor map(std::string_view op, Function function, const Tensor& a, const Tensor& b) {
  check_floats(op, {a, b});
  return map_to(broadcast_shapes(a.shape(), b.shape(), op), function, a, b);
}

Tensor map(std::string_view op, Function function, const Tensor& a, const Tensor& b, const Tensor& c) {
  check_floats(op, {a, b, c});
  return map_to(broadcast_shapes(broadcast_shapes(a.shape(), b.shape(), op), c.shape(), op), function, a, b, c);
}

void map_into(const Tensor& y, Function function, const Tensor& a, const Tensor& b, const Tensor& c) {
  const Shape& shape = y.shape();
  const Shape strides[] = {broadcast_strides(a, shape), broadcast_strides(b, shape), broadcast_strides(c, shape)};
  const Index* const operands[] = {strides[0].begin(), strides[1].begin(), strides[2].begin()};
  launch(y.device(), kernels::Map{function, {shape, operands}, {a.data(), b.data(), c.data()}, y.data()});
}

}  // namespace limbic
