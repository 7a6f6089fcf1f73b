#include "limbic/tensor/ops/map.h"

#include "limbic/tensor/operands.h"

namespace limbic {

Tensor map(Function function, const Tensor& a, const Tensor& b, const Tensor& c) {
  Tensor y = empty_beside(a, broadcast_shapes(broadcast_shapes(a.shape(), b.shape(), "map"), c.shape(), "map"));
  map_into(y, function, a, b, c);
  return y;
}

void map_into(const Tensor& y, Function function, const Tensor& a, const Tensor& b, const Tensor& c) {
  const Shape& shape = y.shape();
  const Shape strides[] = {broadcast_strides(a, shape), broadcast_strides(b, shape), broadcast_strides(c, shape)};
  const Index* const operands[] = {strides[0].begin(), strides[1].begin(), strides[2].begin()};
  launch(y.device(), kernels::Map{function, {shape, operands}, {a.data(), b.data(), c.data()}, y.data()});
}

}  // namespace limbic
