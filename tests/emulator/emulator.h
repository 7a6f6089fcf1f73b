#pragma once

#include <cstddef>

// A GPU in software, for tests. docs/cuda.md says what it checks. What a real GPU would leave undefined ends the
// program with a message that starts with "emulator:"; what CUDA would refuse is refused with CUDA's error.

namespace emulator {

struct Gpu {
  int capability = 90;  ///< 0 for a machine without a GPU
  int multiprocessors = 4;
  std::size_t memory = std::size_t{4} << 30;
  bool reversed = false;  ///< blocks, warps and lanes take their turns last to first
};

/// The GPU that later work runs on.
inline Gpu gpu;

struct Counts {
  std::size_t kernels = 0;  ///< launched one by one
  std::size_t graph_launches = 0;
  std::size_t replayed_kernels = 0;
  std::size_t waits = 0;  ///< for a whole stream
  std::size_t uploaded_bytes = 0;
  std::size_t tensor_core_products = 0;
};

/// Since the program began.
inline Counts counts;

}  // namespace emulator
