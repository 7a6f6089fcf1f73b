#pragma once

#include "limbic/tensor/noise.h"

namespace limbic {

struct ShiftOptions {
  Index reach = 0;      ///< the largest move, in pixels, along each axis
  bool mirror = false;  ///< also swap left and right in half of the samples
};

/// Augmentation: moves each sample of [batch, ..., height, width, channels] at random, all of its frames alike. The
/// edge is repeated into the gap. It is for inputs, of any type, and has no gradient.
Tensor random_shift(const Tensor& x, const ShiftOptions& options, Noise& noise);

}  // namespace limbic
