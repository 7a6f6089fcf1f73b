#pragma once

#include <cstdint>

namespace limbic::kernels {

/// Value number `counter` of the random sequence `key` (SplitMix64). It has no state, so any thread of any device can
/// compute any value.
constexpr std::uint64_t random_bits(std::uint64_t key, std::uint64_t counter) {
  std::uint64_t x = key + (counter + 1) * 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

}  // namespace limbic::kernels
