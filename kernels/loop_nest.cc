#include "limbic/kernels/loop_nest.h"

namespace limbic::kernels {

LoopNest::LoopNest(std::span<const Index> axis_sizes, std::span<const Index* const> operand_strides) {
  for (std::size_t axis = 0; axis < axis_sizes.size(); ++axis) {
    const Index size = axis_sizes[axis];
    count *= size;
    if (size == 1) continue;
    Offsets steps{};
    bool merges = rank > 0;
    for (std::size_t operand = 0; operand < operand_strides.size(); ++operand) {
      steps[operand] = operand_strides[operand][axis];
      merges = merges && strides[rank - 1][operand] == steps[operand] * size;
    }
    if (!merges) sizes[rank++] = 1;
    sizes[rank - 1] *= size;
    strides[rank - 1] = steps;
  }
  if (rank == 0) sizes[rank++] = 1;
}

}  // namespace limbic::kernels
