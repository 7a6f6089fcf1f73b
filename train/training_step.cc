#include "limbic/train/training_step.h"

#include "limbic/datasets/batch_source.h"
#include "limbic/layers/layer_section.h"
#include "limbic/layers/losses.h"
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
  const std::vector<Tensor> results = replayer_(tensors_of(batch), [&](const std::vector<Tensor>& tensors) {
    const Result result = descend(batch_like(batch, tensors));
    return std::vector{result.loss, result.logits};
  });
  return {results[0], results[1]};
}

TrainingStep::Result TrainingStep::descend(const Batch& batch) {
  for (const Tensor& parameter : optimizer_->parameters()) parameter.clear_grad();  // a recording may have broken off
  const LayerNames names(network_);
  const Tensor logits = network_.forward(batch, Mode::training(noise_));
  const Tensor loss = cross_entropy(logits, batch.labels, class_weights_);
  backward(loss);
  optimizer_->step(clip_norm_);
  return {loss.detach(), logits.detach()};
}

}  // namespace limbic
