#pragma once

#include "limbic/kernels/cuda/memory.h"
#include "limbic/kernels/cuda/runtime.h"
#include "tests/emulator/emulator.h"
#include "tests/support/support.h"

namespace limbic {

enum class Caching { off, on };

/// While it lives, Device::cuda is this GPU. Without caching, each tensor has exact bounds and starts as NaN.
class EmulatedGpu {
 public:
  explicit EmulatedGpu(const emulator::Gpu& gpu = {}, Precision precision = Precision::float32,
                       Caching caching = Caching::off)
      : precision_(precision) {
    kernels::cuda::set_caching(false);  // so that the GPU starts empty
    emulator::gpu = gpu;
    kernels::cuda::set_caching(caching == Caching::on);
  }
  ~EmulatedGpu() {
    if (emulator::gpu.capability == 0) emulator::gpu = {};
    EXPECT_EQ(error_of([] { kernels::cuda::synchronize(); }), "no error");
    emulator::gpu = {};
    kernels::cuda::set_caching(true);
  }

 private:
  PrecisionScope precision_;
};

}  // namespace limbic
