#include "limbic/tensor/noise.h"

#include "limbic/kernels/copy.h"
#include "limbic/tensor/operands.h"

namespace limbic {

void Noise::draw(std::string_view op, const Tensor& x,
                 FunctionRef<void(std::uint64_t, const std::int32_t*)> launch_kernel) {
  check_indices(op, "the noise", draws_, x.device());
  launch_kernel(key_, draws_.data<std::int32_t>());
  launch(x.device(), kernels::Increment{draws_.data<std::int32_t>()});
}

}  // namespace limbic
