#pragma once

#include <functional>
#include <vector>

#include "limbic/tensor/tensor.h"

namespace limbic {

/// One gradient for each input of an op, in the inputs' order and shapes. An undefined tensor means "none".
using Gradients = std::vector<Tensor>;
using GradientFunction = std::function<Gradients(const Tensor& dy)>;

/// Makes y the result of an op on `inputs`. Every op, a user's own too, is a forward computation and this call:
///
///     Tensor cube(const Tensor& x) {
///       Tensor y = x.detach() * x.detach() * x.detach();
///       return record(y, {x}, [x](const Tensor& dy) { return Gradients{dy * 3 * x * x}; });
///     }
///
/// `gradient` maps dL/dy to dL/d(each input), and keeps alive only what it captures. It is dropped at once if no input
/// requires a gradient. Inputs may be undefined.
Tensor record(const Tensor& y, const std::vector<Tensor>& inputs, GradientFunction gradient);

/// Whether record() would keep a gradient function for these inputs: lets an op skip saving what only that needs.
bool needs_gradient(std::initializer_list<Tensor> inputs);

/// Adds d(loss)/d(parameter) to the grad() of each parameter that the single value `loss` depends on. The graph is
/// freed on the way, so it can be walked once.
void backward(const Tensor& loss);

/// The same from any tensor, given dL/dy.
void backward(const Tensor& y, const Tensor& dy);

/// While one of these lives, ops on this thread record nothing.
class NoGrad {
 public:
  NoGrad();
  ~NoGrad();
  NoGrad(const NoGrad&) = delete;
  NoGrad& operator=(const NoGrad&) = delete;

 private:
  bool was_recording_;
};

}  // namespace limbic
