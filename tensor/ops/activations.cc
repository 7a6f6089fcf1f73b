#include "limbic/tensor/ops/activations.h"

#include "limbic/tensor/autograd.h"
#include "limbic/tensor/ops/map.h"

namespace limbic {
namespace {

/// For a function whose slope can be read from its result, so that x need not be kept.
Tensor with_gradient_from_output(const char* op, Function function, Function gradient, const Tensor& x) {
  const Tensor y = map(op, function, x);
  return record(y, {x}, [op, gradient, y](const Tensor& dy) { return Gradients{map(op, gradient, dy, y)}; });
}

}  // namespace

/// y = max(x, 0);  dx = dy where y > 0
Tensor relu(const Tensor& x) { return with_gradient_from_output("relu", Function::relu, Function::relu_gradient, x); }

/// y = x if x > 0, else e^x - 1;  dx = dy if y > 0, else dy (y + 1)
Tensor elu(const Tensor& x) { return with_gradient_from_output("elu", Function::elu, Function::elu_gradient, x); }

/// y = 1 / (1 + e^-x);  dx = dy y (1 - y)
Tensor sigmoid(const Tensor& x) {
  return with_gradient_from_output("sigmoid", Function::sigmoid, Function::sigmoid_gradient, x);
}

/// y = tanh x;  dx = dy (1 - y^2)
Tensor tanh(const Tensor& x) { return with_gradient_from_output("tanh", Function::tanh, Function::tanh_gradient, x); }

/// y = x if x > 0, else slope x;  dx = dy if x > 0, else slope dy
Tensor leaky_relu(const Tensor& x, double slope) {
  const Tensor factor = scalar_beside(x, slope);
  return record(map("leaky_relu", Function::leaky_relu, x, factor), {x}, [x, factor](const Tensor& dy) {
    return Gradients{map("leaky_relu", Function::leaky_relu_gradient, dy, x, factor)};
  });
}

/// y = x s, with s = sigmoid(x);  dx = dy (s + x s (1 - s))
Tensor silu(const Tensor& x) {
  return record(map("silu", Function::silu, x), {x},
                [x](const Tensor& dy) { return Gradients{map("silu", Function::silu_gradient, dy, x)}; });
}

}  // namespace limbic
