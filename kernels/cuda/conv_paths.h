#pragma once

#include "limbic/kernels/conv.h"

// The ways in which the GPU computes a convolution. conv.cc chooses among them.

namespace limbic::kernels::cuda {

// As matrix products whose operands are gathered on the way (conv_product.cu and conv_*_gradient.cu).

/// The most places of a pool window that fit into the rows of a block.
inline constexpr Index largest_fused_pool = 64;
void convolve_as_product(const Conv& conv);
void input_gradient_as_product(const ConvGradient& conv);
/// dweights and dbias
void weight_gradient_as_product(const ConvGradient& conv);

// With plain loops, where a patch is too small to fill a tile (conv_thin.cu).

inline constexpr Index largest_thin_patch = 63;
void convolve_directly(const Conv& conv);
void input_gradient_directly(const ConvGradient& conv);
void weight_gradient_directly(const ConvGradient& conv);

// In steps, round a convolution that has no ReLU or pool of its own (conv_steps.cu).

/// The shape of z, the result before ReLU and the pool.
constexpr ConvShape before_pool(ConvShape shape) {
  shape.rectify = false;
  shape.pool_height = {1, shape.height.output};
  shape.pool_width = {1, shape.width.output};
  return shape;
}
/// Writes y and the winners from z, which lacks the bias. Without a pool, z may be y.
void finish_conv(const Conv& conv, const float* z);
/// dz = dy at the winners, and 0 elsewhere.
void unpool(const ConvGradient& conv, float* dz);

}  // namespace limbic::kernels::cuda
