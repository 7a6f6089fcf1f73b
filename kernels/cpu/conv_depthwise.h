#pragma once

#include "limbic/kernels/conv.h"

// A convolution with one channel and one filter in each group has no matrix product in it. Its vectors run along the
// channels instead.

namespace limbic::kernels {

constexpr bool is_depthwise(const ConvShape& shape) {
  return shape.groups > 1 && shape.groups == shape.channels && shape.groups == shape.filters;
}

struct DepthwiseConv : Conv {};
void run(OnCpu, const DepthwiseConv& conv);

struct DepthwiseConvGradient : ConvGradient {};
void run(OnCpu, const DepthwiseConvGradient& conv);

}  // namespace limbic::kernels
