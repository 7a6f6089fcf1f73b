#include "limbic/layers/normalization.h"

#include "limbic/kernels/copy.h"

namespace limbic {

BatchNorm::BatchNorm(Index channels, const BatchNormOptions& options)
    : options_(options),
      weight_(Tensor::full({channels}, 1).as_parameter()),
      bias_(Tensor::zeros({channels}).as_parameter()),
      running_{Tensor::zeros({channels}), Tensor::full({channels}, 1)},
      batches_(Tensor::zeros({}, DType::int32)) {}

Tensor BatchNorm::forward(const Tensor& x, const Mode& mode) const {
  Tensor y =
      batch_norm(x, weight_, bias_, running_, mode.is_training() ? NormalizeBy::batch : NormalizeBy::running, options_);
  if (mode.is_training()) launch(batches_.device(), kernels::Increment{batches_.data<std::int32_t>()});
  return y;
}

void BatchNorm::declare(Members& members) {
  members.parameter("weight", weight_);
  members.parameter("bias", bias_);
  members.buffer("running_mean", running_.mean);
  members.buffer("running_var", running_.variance);
  members.buffer("num_batches_tracked", batches_);
}

}  // namespace limbic
