#pragma once

#include <cstdint>

#include "limbic/kernels/index.h"

namespace limbic::kernels::cuda {

/// Indices in the matrix kernels are 32 bits wide. This leaves room for a block's overhang.
inline constexpr Index largest_index = 2'000'000'000;

/// A number from 1 to 2^31 - 1, prepared on the host so that dividing by it takes a GPU two instructions and not
/// twenty: n / d = n m / 2^s for 0 <= n < 2^31, with s = 31 + ceil(log2 d) and m = ceil(2^s / d).
class Divisor {
 public:
  struct Result {
    int quotient, remainder;
  };

  constexpr Divisor(Index value = 1) : value_(static_cast<int>(value)) {
    while ((Index{1} << (shift_ - 31)) < value) ++shift_;
    multiplier_ = static_cast<std::uint32_t>(ceil_div(Index{1} << shift_, value));
  }

  constexpr int value() const { return value_; }

  /// A negative number gives a result that means nothing.
  constexpr Result divide(int number) const {
    const auto n = static_cast<std::uint32_t>(number);
    const auto quotient = static_cast<std::uint32_t>(std::uint64_t{n} * multiplier_ >> shift_);
    return {static_cast<int>(quotient), static_cast<int>(n - quotient * value_)};
  }

 private:
  int value_;
  int shift_ = 31;
  std::uint32_t multiplier_ = 0;
};

}  // namespace limbic::kernels::cuda
