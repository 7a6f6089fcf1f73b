#include "limbic/layers/linear.h"

#include "limbic/tensor/ops/matmul.h"

namespace limbic {

Linear::Linear(const Shape& features, Index outputs, Random& random, const LinearOptions& options)
    : features_(features),
      weights_(initial_weights({features.count(), outputs}, options.init, random)),
      bias_(options.bias ? Tensor::zeros({outputs}).as_parameter() : Tensor()) {}

Tensor Linear::forward(const Tensor& x, const Mode& /*mode*/) const { return linear(x, weights_, bias_); }

Tensor Linear::with_relu(const Tensor& x) const { return linear_relu(x, weights_, bias_); }

std::string Linear::description() const { return fmt::format("Linear {}", weights_.size(1)); }

void Linear::declare(Members& members) {
  members.parameter("weight", weights_, StoredLayout::dense(features_, weights_.size(1)));
  members.parameter("bias", bias_);
}

}  // namespace limbic
