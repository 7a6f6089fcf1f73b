#pragma once

#include <array>
#include <span>

#include "limbic/kernels/index.h"

namespace limbic::kernels {

/// Nested loops that walk several operands together, each by its own strides. A stride of 0 broadcasts.
struct LoopNest {
  static constexpr int max_operands = 3;
  using Offsets = std::array<Index, max_operands>;

  /// Axes of size 1 are dropped, and neighbours that every operand walks evenly become one loop.
  LoopNest(std::span<const Index> axis_sizes, std::span<const Index* const> operand_strides);

  int rank = 0;  ///< at least 1
  Index count = 1;
  std::array<Index, max_rank> sizes{};
  std::array<Offsets, max_rank> strides{};  ///< [axis][operand]

  const Offsets& inner_strides() const { return strides[rank - 1]; }

  /// Where each operand has the element with this number.
  constexpr Offsets offsets(Index element) const {
    Offsets result{};
    for (int axis = rank - 1; axis >= 0; --axis) {
      const Index position = axis == 0 ? element : element % sizes[axis];
      for (int operand = 0; operand < max_operands; ++operand) result[operand] += position * strides[axis][operand];
      element /= sizes[axis];
    }
    return result;
  }

  /// How many of the elements [element, end) follow one another in the innermost loop.
  Index run_length(Index element, Index end) const {
    const Index left_in_row = sizes[rank - 1] - element % sizes[rank - 1];
    return left_in_row < end - element ? left_in_row : end - element;
  }
};

}  // namespace limbic::kernels
