#pragma once

#include "limbic/kernels/index.h"
#include "limbic/kernels/launch.h"
#include "limbic/kernels/random_bits.h"

namespace limbic::kernels {

/// mask[i] = 0 with probability `rate`, else 1 / (1 - rate). It depends on (key, *draw, i) alone, so it is the same on
/// every device and for any number of threads.
struct DropoutMask {
  Index count;
  float rate;
  std::uint64_t key;
  const std::int32_t* draw;  ///< [1]: how many masks the key has given
  float* mask;               ///< [count]

  constexpr float value(std::uint64_t draw_key, Index i) const {
    const float uniform = static_cast<std::int32_t>(random_bits(draw_key, i) >> 40) * 0x1p-24F;
    return static_cast<float>(uniform >= rate) / (1 - rate);
  }
};
void run(OnHost, const DropoutMask& dropout);
void run(OnCuda, const DropoutMask& dropout);
Work work_of(const DropoutMask& dropout);

}  // namespace limbic::kernels
