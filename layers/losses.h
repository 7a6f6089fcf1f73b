#pragma once

#include "limbic/tensor/tensor.h"

namespace limbic {

/// The mean of -ln softmax(logits)[label]: logits [batch, classes], int32 labels [batch]. With `class_weights`
/// [classes] it is the mean weighted by each sample's class.
Tensor cross_entropy(const Tensor& logits, const Tensor& labels, const Tensor& class_weights = {});

/// The mean of (prediction - target)^2. The two must have the same shape.
Tensor mean_squared_error(const Tensor& prediction, const Tensor& target);

}  // namespace limbic
