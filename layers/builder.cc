#include "limbic/layers/builder.h"

#include "limbic/tensor/autograd.h"
#include "limbic/tensor/ops/activations.h"
#include "limbic/tensor/ops/softmax.h"
#include "limbic/tensor/ops/views.h"

namespace limbic {

using Builder = SequentialBuilder;

Builder& Builder::follow(const Layer& layer) {
  const NoGrad no_grad;
  const Shape next = layer(Tensor::zeros(Shape{1} + shape_)).shape().from(1);
  if (next != shape_ || layer.parameter_count() > 0) flattened_ = {};
  shape_ = next;
  return *this;
}

Shape Builder::features() const { return flattened_.rank() > 0 ? flattened_ : Shape{channels()}; }

Builder& Builder::linear(Index outputs, const LinearOptions& options) {
  return add(Linear(features(), outputs, *random_, options));
}

Builder& Builder::conv1d(const ConvLayerOptions& options) { return add(Conv1D(channels(), options, *random_)); }
Builder& Builder::conv2d(const ConvLayerOptions& options) { return add(Conv2D(channels(), options, *random_)); }
Builder& Builder::recurrent(const RecurrentOptions& options) { return add(Recurrent(features(), options, *random_)); }

Builder& Builder::standardize(double epsilon) { return add(Standardize(1, epsilon)); }
Builder& Builder::batch_norm(const BatchNormOptions& options) {
  const Shape flattened = flattened_;  // it mixes no values, so their order still matters to the next layer
  add(BatchNorm(features(), options)).flattened_ = flattened;
  return *this;
}

Builder& Builder::max_pool1d(const PoolOptions& options) { return add(MaxPool(1, options)); }
Builder& Builder::max_pool2d(const PoolOptions& options) { return add(MaxPool(2, options)); }

Builder& Builder::average_pool1d(const PoolOptions& options) {
  return add(Apply("AveragePool1D " + to_string(options.size),
                   [options](const Tensor& x) { return limbic::average_pool1d(x, options); }));
}

Builder& Builder::average_pool2d(const PoolOptions& options) {
  return add(Apply("AveragePool2D " + to_string(options.size),
                   [options](const Tensor& x) { return limbic::average_pool2d(x, options); }));
}

Builder& Builder::global_max_pool() { return add(Apply("GlobalMaxPool", limbic::global_max_pool)); }
Builder& Builder::global_average_pool() { return add(Apply("GlobalAveragePool", limbic::global_average_pool)); }

Builder& Builder::relu() { return add(ReLU()); }
Builder& Builder::elu() { return add(Apply("ELU", limbic::elu)); }
Builder& Builder::silu() { return add(Apply("SiLU", limbic::silu)); }
Builder& Builder::sigmoid() { return add(Apply("Sigmoid", limbic::sigmoid)); }
Builder& Builder::tanh() { return add(Apply("Tanh", limbic::tanh)); }
Builder& Builder::dropout(double rate) { return add(Dropout(rate)); }

Builder& Builder::leaky_relu(double slope) {
  return add(
      Apply(fmt::format("LeakyReLU {}", slope), [slope](const Tensor& x) { return limbic::leaky_relu(x, slope); }));
}

Builder& Builder::softmax() {
  return add(Apply("Softmax", [](const Tensor& x) { return limbic::softmax(x); }));
}

Builder& Builder::flatten() {
  const Shape before = shape_.rank() == 1 ? features() : shape_;
  add(Apply("Flatten", [](const Tensor& x) { return limbic::flatten(x); }));
  flattened_ = before;
  return *this;
}

Builder& Builder::reshape(const Shape& shape) {
  return add(Apply("Reshape", [shape](const Tensor& x) { return limbic::reshape(x, Shape{x.size(0)} + shape); }));
}

Builder& Builder::per_frame(const std::function<void(Builder&)>& build) {
  Builder frame(shape_.without(shape_.axis(0, "per_frame")), *random_);
  build(frame);
  sequential_.append(PerFrame(std::move(frame.sequential_)));
  shape_ = shape_.first(1) + frame.shape_;
  flattened_ = frame.flattened_;
  return *this;
}

}  // namespace limbic
