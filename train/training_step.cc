#include "limbic/train/training_step.h"

#include "limbic/layers/losses.h"
#include "limbic/optim/clip.h"
#include "limbic/tensor/autograd.h"

namespace limbic {
namespace {

std::unique_ptr<Optimizer> make_optimizer(const std::vector<Tensor>& parameters, const Settings& settings) {
  const AdamOptions options{settings.number("learning_rate"), settings.number("beta1"), settings.number("beta2"),
                            settings.number("epsilon"), settings.number("weight_decay")};
  if (settings.text("optimizer") == "adam") return std::make_unique<Adam>(parameters, options);
  if (settings.text("optimizer") == "adamw") return std::make_unique<AdamW>(parameters, options);
  return std::make_unique<Sgd>(parameters, SgdOptions{options.learning_rate, options.beta1, options.weight_decay});
}

}  // namespace

TrainingStep::TrainingStep(Network& network, const Settings& settings, Random random, const Tensor& class_weights)
    : network_(network),
      device_(network.device()),
      optimizer_(make_optimizer(network.parameters(), settings)),
      noise_(random, device_),
      class_weights_(class_weights.defined() ? class_weights.to(device_) : Tensor()),
      clip_norm_(settings.number("clip_norm")) {}

TrainingStep::Result TrainingStep::operator()(const Batch& batch) {
  const Batch inputs = on_device(batch, device_);
  const Tensor logits = network_.forward(inputs, Mode::training(noise_));
  const Tensor loss = cross_entropy(logits, inputs.labels, class_weights_);
  backward(loss);
  if (clip_norm_ > 0) clip_gradient_norm(optimizer_->parameters(), clip_norm_);
  optimizer_->step();
  return {loss.detach(), logits.detach()};
}

}  // namespace limbic
