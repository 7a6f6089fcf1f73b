#pragma once

#include <cstddef>

namespace limbic {

struct MemoryUse {
  std::size_t in_use = 0;  ///< bytes under live tensors
  std::size_t peak = 0;    ///< the most that in_use has been
  std::size_t cached = 0;  ///< bytes kept for later tensors
  std::size_t system_allocations = 0;
};

}  // namespace limbic
