#pragma once

#include "limbic/tensor/random.h"
#include "limbic/tensor/tensor.h"

namespace limbic {

/// How weights [..., inputs, outputs] start. Leading axes, a kernel's, count into both fans.
enum class Init {
  he,         ///< uniform with variance 2 / fan in: keeps the signal's size through ReLU layers
  glorot,     ///< uniform with variance 2 / (fan in + fan out): a balance between signal and gradient
  orthogonal  ///< orthonormal columns, or rows if there are fewer: keeps lengths, step after step
};

/// A new parameter on the CPU. With `groups`, each input reaches only that share of the outputs.
Tensor initial_weights(const Shape& shape, Init init, Random& random, Index groups = 1);

Tensor random_uniform(const Shape& shape, Random& random, double low = 0, double high = 1);
Tensor random_normal(const Shape& shape, Random& random, double deviation = 1);

}  // namespace limbic
