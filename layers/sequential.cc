#include "limbic/layers/sequential.h"

#include <typeinfo>

#include "limbic/layers/conv.h"
#include "limbic/layers/layer_section.h"
#include "limbic/layers/linear.h"
#include "limbic/layers/stateless.h"
#include "limbic/tensor/ops/views.h"

namespace limbic {

template <class Kind>
const Kind* Sequential::layer_at(std::size_t position) const {
  if (position >= layers_.size()) return nullptr;
  const Layer& layer = *layers_[position];
  // A user's subclass may compute something else, so only the very type will do.
  return typeid(layer) == typeid(Kind) ? static_cast<const Kind*>(&layer) : nullptr;
}

std::size_t Sequential::run_fused(std::size_t position, Tensor& x, const Mode& mode) const {
  if (!mode.observer && layer_at<ReLU>(position + 1) != nullptr) {
    if (const auto* linear = layer_at<Linear>(position)) {
      const LayerSection section(*linear, " + ReLU");
      x = linear->with_relu(x);
      return 2;
    }
    const Conv* conv = layer_at<Conv1D>(position);
    if (conv == nullptr) conv = layer_at<Conv2D>(position);
    if (conv != nullptr) {
      const auto* pool = layer_at<MaxPool>(position + 2);
      const bool pooled = pool != nullptr && pool->dimensions() == conv->dimensions();
      const LayerSection section(*conv, pooled ? " + ReLU + MaxPool" : " + ReLU");
      x = conv->with_relu_max_pool(x, pooled ? pool->options() : PoolOptions{.size = 1});
      return pooled ? 3 : 2;
    }
  }
  x = (*layers_[position])(x, mode);
  return 1;
}

Tensor Sequential::forward(const Tensor& x, const Mode& mode) const {
  Tensor y = x;
  for (std::size_t position = 0; position < layers_.size();) position += run_fused(position, y, mode);
  return y;
}

void Sequential::declare(Members& members) {
  for (std::size_t i = 0; i < layers_.size(); ++i) members.module(std::to_string(i), *layers_[i]);
}

Tensor PerFrame::forward(const Tensor& x, const Mode& mode) const {
  if (x.rank() < 3) throw Error("PerFrame: input is {} but must be (batch, frames, ...)", x.shape());
  const Shape sequences = x.shape().first(2);
  const Tensor y = (*layer_)(reshape(x, Shape{sequences.count()} + x.shape().from(2)), mode);
  return reshape(y, sequences + y.shape().from(1));
}

}  // namespace limbic
