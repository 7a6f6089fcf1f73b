#pragma once

#include <initializer_list>
#include <string_view>

#include "limbic/tensor/tensor.h"

// What every op does with its inputs before it launches a kernel.

namespace limbic {

/// The device of an op's float32 inputs. Throws, naming `op`, if one is undefined or of another type or device.
/// The `optional` ones may be undefined.
Device check_floats(std::string_view op, std::initializer_list<Tensor> inputs,
                    std::initializer_list<Tensor> optional = {});

/// Throws, naming `op` and the input's `role`, unless `indices` is int32 and on `device`.
void check_indices(std::string_view op, std::string_view role, const Tensor& indices, Device device);

/// Throws, naming `op` and the input's `role`, if the input is defined and has another shape.
void check_shape(std::string_view op, std::string_view role, const Tensor& input, const Shape& expected);

/// The strides that read x as if it had the larger `shape`: 0 along each stretched axis.
Shape broadcast_strides(const Tensor& x, const Shape& shape);

/// x itself if it is contiguous or undefined, else a contiguous copy that takes its place in the graph.
Tensor contiguous(const Tensor& x);

/// Uninitialised float32 values on the device of `like`.
inline Tensor empty_beside(const Tensor& like, const Shape& shape) {
  return Tensor::empty(shape, DType::float32, like.device());
}

/// Room for x's gradient, or an undefined tensor (whose data() is null) if x needs none.
inline Tensor gradient_buffer(const Tensor& x) { return x.requires_grad() ? empty_beside(x, x.shape()) : Tensor(); }

}  // namespace limbic
