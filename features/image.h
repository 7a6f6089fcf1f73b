#pragma once

#include <cstdint>
#include <vector>

#include "limbic/kernels/index.h"

namespace limbic {

/// A picture as it is displayed: upright, with square pixels and the full range 0 to 255.
struct Image {
  Index width = 0;
  Index height = 0;
  Index channels = 1;                ///< 1: grey; 3: red, green, blue
  std::vector<std::uint8_t> pixels;  ///< [height, width, channels]
};

}  // namespace limbic
