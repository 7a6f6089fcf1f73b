#include "limbic/kernels/dropout.h"

#include "limbic/kernels/cuda/grid.cuh"

namespace limbic::kernels {
namespace cuda {
namespace {

__global__ void draw_mask(const DropoutMask dropout) {
  const std::uint64_t draw_key = random_bits(dropout.key, *dropout.draw);
  for_each_index(dropout.count, [&](Index i) { dropout.mask[i] = dropout.value(draw_key, i); });
}

}  // namespace
}  // namespace cuda

void run(OnCuda, const DropoutMask& dropout) {
  cuda::launch_grid("dropout", cuda::draw_mask, cuda::grid_for(dropout.count), dropout);
}

}  // namespace limbic::kernels
