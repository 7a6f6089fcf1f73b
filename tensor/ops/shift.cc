#include "limbic/tensor/ops/shift.h"

#include "limbic/kernels/error.h"
#include "limbic/kernels/shift.h"
#include "limbic/tensor/autograd.h"
#include "limbic/tensor/operands.h"

namespace limbic {

Tensor random_shift(const Tensor& x, const ShiftOptions& options, Noise& noise) {
  constexpr Index farthest = 1 << 16;
  if (x.rank() < 4)
    throw Error("random_shift: input is {} but must be (batch, ..., height, width, channels)", x.shape());
  if (needs_gradient({x})) throw Error("random_shift: input {} needs a gradient, and this op has none", x.shape());
  if (options.reach < 0 || options.reach > farthest) {
    throw Error("random_shift: the reach must be 0 to {}, not {}", farthest, options.reach);
  }
  if (options.reach == 0 && !options.mirror) return x;
  const Tensor pixels = contiguous(x);
  Tensor y = Tensor::empty(x.shape(), x.dtype(), x.device());
  noise.draw("random_shift", x, [&](std::uint64_t key, const std::int32_t* number) {
    launch(x.device(), kernels::RandomShift{x.size(0), x.shape().first(x.rank() - 3).from(1).count(), x.size(-3),
                                            x.size(-2), x.size(-1) * size_of(x.dtype()), options.reach, options.mirror,
                                            key, number, static_cast<const std::uint8_t*>(pixels.raw_data()),
                                            static_cast<std::uint8_t*>(y.raw_data())});
  });
  return y;
}

}  // namespace limbic
