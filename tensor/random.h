#pragma once

#include <cstdint>
#include <iterator>
#include <utility>

#include "limbic/kernels/index.h"

namespace limbic {

/// Counter-based random numbers: value n is a hash of (key, n), the same with every compiler and library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : key_(mix(seed + golden_ratio)) {}

  /// An independent generator for a numbered purpose (a fold, an epoch), whatever has been drawn from this one.
  Random fork(std::uint64_t purpose) const { return Random(key_ ^ mix(~purpose)); }

  std::uint64_t bits() { return mix(key_ + golden_ratio * ++drawn_); }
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
  static constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;

  /// The SplitMix64 finaliser.
  static constexpr std::uint64_t mix(std::uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }

  std::uint64_t key_;
  std::uint64_t drawn_ = 0;
};

}  // namespace limbic
