#pragma once

#include <string_view>

#include "limbic/kernels/map.h"
#include "limbic/tensor/tensor.h"

// The element-wise kernel on tensors, outside any graph: what element-wise ops and gradients are made of.

namespace limbic {

using kernels::Function;

/// function(inputs...), with the inputs broadcast against each other. Errors name `op`.
Tensor map(std::string_view op, Function function, const Tensor& a);
Tensor map(std::string_view op, Function function, const Tensor& a, const Tensor& b);
Tensor map(std::string_view op, Function function, const Tensor& a, const Tensor& b, const Tensor& c);

/// The same, unchecked, into the contiguous y, which may be one of the inputs.
void map_into(const Tensor& y, Function function, const Tensor& a, const Tensor& b = {}, const Tensor& c = {});

/// A single value on the device of `like`.
inline Tensor scalar_beside(const Tensor& like, double value) {
  return Tensor::full({}, value, DType::float32, like.device());
}

}  // namespace limbic
