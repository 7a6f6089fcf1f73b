#pragma once

#include "limbic/tensor/autograd.h"

namespace limbic {

/// record() for an op with several results, some of which may be undefined. `gradient` runs once, with one dy for each
/// result: undefined, and not a tensor of zeros, where the loss does not depend on that result.
std::vector<Tensor> record_several(const std::vector<Tensor>& results, const std::vector<Tensor>& inputs,
                                   std::function<Gradients(const Gradients& dy)> gradient);

}  // namespace limbic
