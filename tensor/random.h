#pragma once

#include <cstdint>
#include <iterator>
#include <utility>

#include "limbic/kernels/index.h"
#include "limbic/kernels/random_bits.h"

namespace limbic {

/// Counter-based random numbers: value n is a hash of (key, n), the same with every compiler and library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : key_(kernels::random_bits(seed, 0)) {}

  /// An independent generator for a numbered purpose (a fold, an epoch), whatever has been drawn from this one.
  Random fork(std::uint64_t purpose) const { return Random(kernels::random_bits(~key_, purpose)); }

  std::uint64_t bits() { return kernels::random_bits(key_, drawn_++); }
  /// In [low, high).
  double uniform(double low = 0, double high = 1) { return low + (high - low) * 0x1p-53 * (bits() >> 11); }
  /// Mean 0, deviation 1.
  double normal();
  /// In [0, bound).
  Index below(Index bound) { return static_cast<Index>(bits() % bound); }
  /// In [low, high], both included.
  Index between(Index low, Index high) { return low + below(high - low + 1); }

  template <class Range>
  void shuffle(Range& items) {
    using std::swap;
    for (Index i = std::ssize(items) - 1; i > 0; --i) swap(items[i], items[below(i + 1)]);
  }

 private:
  std::uint64_t key_;
  std::uint64_t drawn_ = 0;
};

}  // namespace limbic
