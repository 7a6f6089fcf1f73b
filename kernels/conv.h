#pragma once

#include <cstdint>

#include "limbic/kernels/launch.h"
#include "limbic/kernels/window.h"

namespace limbic::kernels {

/// Max pooling along one axis of a convolution's result, in windows that do not overlap.
struct PoolAxis {
  Index size = 1;
  Index output = 1;
};

/// A 2-D convolution; a 1-D one has height 1. With `rectify`, ReLU and max pooling follow in the same kernel, so the
/// unpooled map is never stored. Without it the pools have size 1.
struct ConvShape {
  Index batch, channels, filters, groups;
  WindowAxis height, width;
  bool rectify;
  PoolAxis pool_height, pool_width;

  constexpr Index group_channels() const { return channels / groups; }
  constexpr Index group_filters() const { return filters / groups; }
  /// The inputs of one output value, which are also the rows of the weights.
  constexpr Index patch_size() const { return height.size * width.size * group_channels(); }
  constexpr Index input_size() const { return height.input * width.input * channels; }
  constexpr Index output_size() const { return pool_height.output * pool_width.output * filters; }
};

/// In `winners`: ReLU zeroed the whole pool window, so none of it gets a gradient.
inline constexpr std::uint8_t no_winner = 255;

/// z[n, p, q, f] = bias[f] + sum over i, j, c of x[n, height.source(p, i), width.source(q, j), c] weights[i, j, c, f],
/// where c runs over the channels of f's group.  y = z, or max_pool(relu(z)).
struct Conv {
  ConvShape shape;
  const float* x;         ///< [batch, height.input, width.input, channels]
  const float* weights;   ///< [height.size, width.size, channels / groups, filters]
  const float* bias;      ///< [filters], or null
  float* y;               ///< [batch, pool_height.output, pool_width.output, filters]
  std::uint8_t* winners;  ///< as y: the place, row by row, of each pool window's maximum. Null if not wanted
};
void run(OnReference, const Conv& conv);
void run(OnCpu, const Conv& conv);
void run(OnCuda, const Conv& conv);
Work work_of(const Conv& conv);

/// The gradients of Conv. A null one is not computed.
struct ConvGradient {
  ConvShape shape;
  const float* x;
  const float* weights;
  const std::uint8_t* winners;  ///< needed with `rectify`
  const float* dy;
  float* dx;
  float* dweights;
  float* dbias;
};
void run(OnReference, const ConvGradient& conv);
void run(OnCpu, const ConvGradient& conv);
void run(OnCuda, const ConvGradient& conv);
Work work_of(const ConvGradient& conv);

}  // namespace limbic::kernels
