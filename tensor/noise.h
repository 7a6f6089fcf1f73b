#pragma once

#include "limbic/kernels/function_ref.h"
#include "limbic/tensor/random.h"
#include "limbic/tensor/tensor.h"

namespace limbic {

/// The random numbers that one training run draws on its device. Draw n depends on the seed and n alone.
class Noise {
 public:
  explicit Noise(Random random, Device device = Device::cpu)
      : key_(random.bits()), draws_(Tensor::zeros({}, DType::int32, device)) {}
  Noise(Noise&&) = default;
  Noise& operator=(Noise&&) = default;

  /// One draw, for `op` on x: `launch_kernel` gets the key and the address of the draw's number, which then goes up.
  void draw(std::string_view op, const Tensor& x,
            FunctionRef<void(std::uint64_t key, const std::int32_t* number)> launch_kernel);

 private:
  std::uint64_t key_;
  Tensor draws_;
};

}  // namespace limbic
