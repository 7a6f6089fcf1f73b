#include "limbic/tensor/ops/dropout.h"

#include "limbic/kernels/copy.h"
#include "limbic/kernels/dropout.h"
#include "limbic/kernels/error.h"
#include "limbic/tensor/operands.h"
#include "limbic/tensor/ops/elementwise.h"

namespace limbic {

Tensor Noise::dropout_mask(const Shape& shape, double rate) {
  const auto probability = static_cast<float>(rate);
  if (!(probability >= 0 && probability < 1)) throw Error("dropout: the rate must be in [0, 1), not {}", rate);
  Tensor mask = empty_beside(draws_, shape);
  launch(mask.device(),
         kernels::DropoutMask{mask.count(), probability, key_, draws_.data<std::int32_t>(), mask.data()});
  launch(mask.device(), kernels::Increment{draws_.data<std::int32_t>()});
  return mask;
}

/// y = x mask;  dx = dy mask
Tensor dropout(const Tensor& x, double rate, Noise& noise) {
  if (rate == 0) return x;
  const Tensor mask = noise.dropout_mask(x.shape(), rate);
  check_floats("dropout", {x, mask});
  return x * mask;
}

}  // namespace limbic
