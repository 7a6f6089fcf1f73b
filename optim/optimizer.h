#pragma once

#include <span>
#include <vector>

#include "limbic/tensor/tensor.h"

namespace limbic {

namespace kernels {
struct UpdateSlot;
}

/// Updates parameters from their gradients. A training step is: backward(loss); optimizer.step().
class Optimizer {
 public:
  Optimizer(Optimizer&&) = default;
  virtual ~Optimizer() = default;

  /// Updates each parameter that has a gradient, and clears the gradients. A `clip_norm` above 0 does what
  /// clip_gradient_norm() would, without another pass that writes the gradients.
  void step(double clip_norm = 0);

  double learning_rate() const { return learning_rate_; }
  void set_learning_rate(double rate);

  const std::vector<Tensor>& parameters() const { return parameters_; }

 protected:
  /// Each parameter gets `moments` tensors (0, 1 or 2) of its own shape, starting at zero.
  Optimizer(std::vector<Tensor> parameters, double rate, int moments);

  Device device() const { return steps_.device(); }
  // On the device:
  const float* rate_address() const { return rate_on_device_.data(); }
  const std::int32_t* steps_address() const { return steps_.data<std::int32_t>(); }

 private:
  virtual void update(std::span<const kernels::UpdateSlot> slots, const float* gradient_scale) = 0;

  std::vector<Tensor> parameters_;
  std::vector<Tensor> momenta_, variances_;
  double learning_rate_ = 0;
  Tensor rate_on_device_;
  Tensor steps_;
};

struct AdamOptions {
  double learning_rate = 1e-3;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
  double weight_decay = 0;
};

/// Kingma and Ba's Adam: each weight moves by its mean gradient over the root of its mean squared gradient.
/// The weight decay is added to the gradient, as an L2 penalty.
class Adam : public Optimizer {
 public:
  explicit Adam(std::vector<Tensor> parameters, const AdamOptions& options = {})
      : Adam(std::move(parameters), options, false) {}

 protected:
  Adam(std::vector<Tensor> parameters, const AdamOptions& options, bool decoupled);

 private:
  void update(std::span<const kernels::UpdateSlot> slots, const float* gradient_scale) override;

  AdamOptions options_;
  bool decoupled_;
};

/// Adam whose weight decay shrinks the weights directly: w -= learning_rate x weight_decay x w.
class AdamW : public Adam {
 public:
  explicit AdamW(std::vector<Tensor> parameters, const AdamOptions& options = {.weight_decay = 0.01})
      : Adam(std::move(parameters), options, true) {}
};

struct SgdOptions {
  double learning_rate = 0.01;
  double momentum = 0;
  double weight_decay = 0;
  bool nesterov = false;
};

/// m = momentum m + g;  w -= learning_rate m
class Sgd : public Optimizer {
 public:
  explicit Sgd(std::vector<Tensor> parameters, const SgdOptions& options = {});

 private:
  void update(std::span<const kernels::UpdateSlot> slots, const float* gradient_scale) override;

  SgdOptions options_;
};

}  // namespace limbic
