#include "limbic/optim/optimizer.h"

#include <cmath>
#include <limits>
#include <set>

#include "limbic/kernels/copy.h"
#include "limbic/kernels/error.h"
#include "limbic/kernels/profile.h"
#include "limbic/kernels/update.h"
#include "limbic/tensor/operands.h"

namespace limbic {
namespace {

void check_range(const char* name, double value, double below = std::numeric_limits<double>::infinity()) {
  if (!(value >= 0 && value < below)) throw Error("optimiser: {} must be in [0, {}), not {}", name, below, value);
}

}  // namespace

Optimizer::Optimizer(std::vector<Tensor> parameters, double rate, int moments) : parameters_(std::move(parameters)) {
  if (parameters_.empty()) throw Error("optimiser: there are no parameters");
  std::set<const void*> seen;
  for (const Tensor& parameter : parameters_) {
    const Device home = check_floats("optimiser", {parameters_[0], parameter});
    if (!parameter.is_parameter())
      throw Error("optimiser: tensor {} is no parameter; see as_parameter()", parameter.shape());
    if (!seen.insert(parameter.raw_data()).second)
      throw Error("optimiser: parameter {} is listed twice", parameter.shape());
    momenta_.push_back(moments >= 1 ? Tensor::zeros(parameter.shape(), DType::float32, home) : Tensor());
    variances_.push_back(moments >= 2 ? Tensor::zeros(parameter.shape(), DType::float32, home) : Tensor());
  }
  steps_ = Tensor::zeros({}, DType::int32, parameters_[0].device());
  rate_on_device_ = empty_beside(steps_, {});
  set_learning_rate(rate);
}

void Optimizer::set_learning_rate(double rate) {
  check_range("the learning rate", rate);
  learning_rate_ = rate;
  launch(device(), kernels::Fill{rate_on_device_.raw_data(), DType::float32, 1, rate});
}

void Optimizer::step(double clip_norm) {
  if (!(clip_norm >= 0)) throw Error("optimiser: clip_norm must be 0 or more, not {}", clip_norm);
  const ProfileSection section("optimiser", ProfilePass::update);
  std::vector<kernels::UpdateSlot> slots;
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    const Tensor& parameter = parameters_[i];
    if (!parameter.grad().defined()) continue;
    slots.push_back(
        {parameter.count(), parameter.data(), parameter.grad().data(), momenta_[i].data(), variances_[i].data()});
  }
  if (slots.empty()) throw Error("optimiser: no parameter has a gradient; call backward() before step()");
  launch(device(), kernels::Increment{steps_.data<std::int32_t>()});
  if (clip_norm > 0) {
    const Tensor norm = empty_beside(steps_, {});
    const Tensor scale = empty_beside(steps_, {});
    launch(device(), kernels::GradientNorm{slots, static_cast<float>(clip_norm), norm.data(), scale.data()});
    update(slots, scale.data());
  } else {
    update(slots, nullptr);
  }
  for (const Tensor& parameter : parameters_) parameter.clear_grad();
}

Adam::Adam(std::vector<Tensor> parameters, const AdamOptions& options, bool decoupled)
    : Optimizer(std::move(parameters), options.learning_rate, 2), options_(options), decoupled_(decoupled) {
  check_range("beta1", options.beta1, 1);
  check_range("beta2", options.beta2, 1);
  check_range("epsilon", options.epsilon);
  check_range("the weight decay", options.weight_decay);
}

void Adam::update(std::span<const kernels::UpdateSlot> slots, const float* gradient_scale) {
  launch(device(), kernels::AdamUpdate{slots, rate_address(), steps_address(), options_.beta1, options_.beta2,
                                       options_.epsilon, decoupled_ ? 0 : options_.weight_decay,
                                       decoupled_ ? options_.weight_decay : 0, gradient_scale});
}

Sgd::Sgd(std::vector<Tensor> parameters, const SgdOptions& options)
    : Optimizer(std::move(parameters), options.learning_rate, options.momentum > 0 ? 1 : 0), options_(options) {
  check_range("the momentum", options.momentum, 1);
  check_range("the weight decay", options.weight_decay);
}

void Sgd::update(std::span<const kernels::UpdateSlot> slots, const float* gradient_scale) {
  launch(device(), kernels::SgdUpdate{slots, rate_address(), static_cast<float>(options_.momentum),
                                      static_cast<float>(options_.weight_decay), options_.nesterov, gradient_scale});
}

}  // namespace limbic
