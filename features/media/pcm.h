#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace limbic {

/// The inverse of read_sound's scaling.
inline std::int16_t to_pcm16(float sample) {
  return static_cast<std::int16_t>(std::lrint(std::clamp(sample * 32767, -32768.0F, 32767.0F)));
}

}  // namespace limbic
