#include "limbic/layers/normalization.h"

#include "limbic/kernels/copy.h"

namespace limbic {

BatchNorm::BatchNorm(const Shape& features, const BatchNormOptions& options)
    : features_(features),
      options_(options),
      weight_(Tensor::full({features.count()}, 1).as_parameter()),
      bias_(Tensor::zeros({features.count()}).as_parameter()),
      running_{Tensor::zeros({features.count()}), Tensor::full({features.count()}, 1)},
      batches_(Tensor::zeros({}, DType::int32)) {}

Tensor BatchNorm::forward(const Tensor& x, const Mode& mode) const {
  Tensor y =
      batch_norm(x, weight_, bias_, running_, mode.is_training() ? NormalizeBy::batch : NormalizeBy::running, options_);
  if (mode.is_training()) launch(batches_.device(), kernels::Increment{batches_.data<std::int32_t>()});
  return y;
}

void BatchNorm::declare(Members& members) {
  const StoredLayout layout = StoredLayout::flattened(features_);
  members.parameter("weight", weight_, layout);
  members.parameter("bias", bias_, layout);
  members.buffer("running_mean", running_.mean, layout);
  members.buffer("running_var", running_.variance, layout);
  members.buffer("num_batches_tracked", batches_);
}

}  // namespace limbic
