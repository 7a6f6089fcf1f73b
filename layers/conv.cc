#include "limbic/layers/conv.h"

namespace limbic {

Conv::Conv(int dimensions, Index channels, const ConvLayerOptions& options, Random& random)
    : options_{options.stride, options.padding, options.dilation, options.groups} {
  if (options.groups < 1 || options.filters < 1 || channels % options.groups != 0 ||
      options.filters % options.groups != 0) {
    throw Error("Conv{}D: {} channels and {} filters do not make {} equal group(s)", dimensions, channels,
                options.filters, options.groups);
  }
  if (dimensions == 1 && options.kernel.height != options.kernel.width) {
    throw Error("Conv1D: the kernel must be one number, not {}", to_string(options.kernel));
  }
  const Shape kernel = Shape{options.kernel.height, options.kernel.width}.from(2 - dimensions);
  weights_ =
      initial_weights(kernel + Shape{channels / options.groups, options.filters}, options.init, random, options.groups);
  if (options.bias) bias_ = Tensor::zeros({options.filters}).as_parameter();
}

Tensor Conv::forward(const Tensor& x, const Mode& /*mode*/) const {
  return dimensions() == 1 ? conv1d(x, weights_, bias_, options_) : conv2d(x, weights_, bias_, options_);
}

Tensor Conv::with_relu_max_pool(const Tensor& x, const PoolOptions& pool) const {
  return conv_relu_max_pool(x, weights_, bias_, options_, pool);
}

std::string Conv::description() const {
  return fmt::format("Conv{}D {}, kernel {}, stride {}", dimensions(), weights_.size(-1),
                     to_string(Extent(weights_.size(0), weights_.size(-3))), to_string(options_.stride));
}

void Conv::declare(Members& members) {
  members.parameter("weight", weights_, StoredLayout::convolution(weights_.shape()));
  members.parameter("bias", bias_);
}

}  // namespace limbic
