#include "limbic/tensor/ops/dropout.h"

#include "limbic/kernels/dropout.h"
#include "limbic/kernels/error.h"
#include "limbic/tensor/operands.h"
#include "limbic/tensor/ops/elementwise.h"

namespace limbic {

/// y = x mask;  dx = dy mask
Tensor dropout(const Tensor& x, double rate, Noise& noise) {
  const Device device = check_floats("dropout", {x});
  const auto probability = static_cast<float>(rate);
  const bool is_rate = probability >= 0 && probability < 1;
  if (!is_rate) throw Error("dropout: the rate must be in [0, 1), not {}", rate);
  if (rate == 0) return x;
  const Tensor mask = empty_beside(x, x.shape());
  noise.draw("dropout", x, [&](std::uint64_t key, const std::int32_t* number) {
    launch(device, kernels::DropoutMask{mask.count(), probability, key, number, mask.data()});
  });
  return x * mask;
}

}  // namespace limbic
