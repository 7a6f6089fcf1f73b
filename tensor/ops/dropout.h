#pragma once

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

  /// Each value is 0 with probability `rate`, else 1 / (1 - rate).
  Tensor dropout_mask(const Shape& shape, double rate);

 private:
  std::uint64_t key_;
  Tensor draws_;
};

/// Zeroes each value with probability `rate` and scales the others up, which keeps the mean.
Tensor dropout(const Tensor& x, double rate, Noise& noise);

}  // namespace limbic
