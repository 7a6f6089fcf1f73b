#include "limbic/kernels/map.h"

#include "limbic/kernels/cuda/grid.cuh"
#include "limbic/kernels/cuda/lanes.cuh"

namespace limbic::kernels {
namespace cuda {
namespace {
#include "limbic/kernels/functions-inl.h"

/// One kernel serves all functions: every thread takes the same branch, which costs little beside the loads.
__global__ void map_values(const __grid_constant__ Map map) {
  for_each_index(map.loops.count, [&](Index i) {
    const LoopNest::Offsets at = map.loops.offsets(i);
    const float a = map.inputs[0][at[0]];
    const float b = map.inputs[1] != nullptr ? map.inputs[1][at[1]] : 0;
    const float c = map.inputs[2] != nullptr ? map.inputs[2][at[2]] : 0;
    with_function(map.function, [&](const auto& function) { map.y[i] = function(a, b, c); });
  });
}

}  // namespace
}  // namespace cuda

void run(OnCuda, const Map& map) { cuda::launch_grid("map", cuda::map_values, cuda::grid_for(map.loops.count), map); }

}  // namespace limbic::kernels
