#include "limbic/kernels/shift.h"

#include "limbic/kernels/cuda/grid.cuh"

namespace limbic::kernels {
namespace cuda {
namespace {

/// A block takes a picture. Each thread keeps to one byte of a row, whose source is the same in every row.
__global__ void shift_pictures(const RandomShift shift) {
  const RandomShift::Move move = shift.move_of(blockIdx.x / shift.pictures);
  const Index row_bytes = shift.width * shift.pixel_bytes;
  const Index picture = blockIdx.x * shift.height * row_bytes;
  for (Index byte = threadIdx.x; byte < row_bytes; byte += blockDim.x) {
    const Index source = shift.source_byte(move, byte);
    for (Index row = threadIdx.y; row < shift.height; row += blockDim.y) {
      shift.y[picture + row * row_bytes + byte] = shift.x[picture + shift.source_row(move, row) * row_bytes + source];
    }
  }
}

}  // namespace
}  // namespace cuda

void run(OnCuda, const RandomShift& shift) {
  cuda::launch_grid("random shift", cuda::shift_pictures, {shift.samples * shift.pictures, {cuda::warp_size, 4}},
                    shift);
}

}  // namespace limbic::kernels
