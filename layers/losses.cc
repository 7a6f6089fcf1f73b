#include "limbic/layers/losses.h"

#include "limbic/kernels/error.h"
#include "limbic/kernels/softmax.h"
#include "limbic/tensor/autograd.h"
#include "limbic/tensor/operands.h"
#include "limbic/tensor/ops/elementwise.h"
#include "limbic/tensor/ops/reduce.h"
#include "limbic/tensor/ops/softmax.h"

namespace limbic {

/// dlogits = (softmax(logits) - one_hot(label)) x the sample's share of the mean
Tensor cross_entropy(const Tensor& logits, const Tensor& labels, const Tensor& class_weights) {
  const Device device = check_floats("cross_entropy", {logits}, {class_weights});
  check_indices("cross_entropy", "the label tensor", labels, device);
  if (logits.rank() != 2 || logits.count() == 0 || labels.shape() != logits.shape().first(1)) {
    throw Error("cross_entropy: logits are {} and labels {} but must be (batch, classes) and (batch)", logits.shape(),
                labels.shape());
  }
  check_shape("cross_entropy", "the class weight tensor", class_weights, logits.shape().from(1));
  const Tensor loss = empty_beside(logits, {});
  const Tensor dlogits = needs_gradient({logits}) ? gradient_buffer(logits) : Tensor();
  launch(device, kernels::CrossEntropy{logits.size(0), logits.size(1), log_softmax(logits.detach()).data(),
                                       contiguous(labels).data<std::int32_t>(), contiguous(class_weights).data(),
                                       loss.data(), dlogits.data()});
  return record(loss, {logits}, [dlogits](const Tensor& dy) { return Gradients{dlogits * dy}; });
}

Tensor mean_squared_error(const Tensor& prediction, const Tensor& target) {
  check_floats("mean_squared_error", {prediction, target});
  check_shape("mean_squared_error", "the target", target, prediction.shape());
  return mean(square(prediction - target));
}

}  // namespace limbic
