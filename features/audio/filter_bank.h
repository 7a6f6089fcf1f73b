#pragma once

#include <vector>

#include "limbic/kernels/function_ref.h"
#include "limbic/kernels/index.h"

namespace limbic {

/// Weighted sums over the rows of a block of frames (see frame_block.h): a matrix that skips the zeros at both ends of
/// each filter.
class FilterBank {
 public:
  struct Filter {
    Index first = 0;  ///< the input that weights[0] multiplies
    std::vector<float> weights;
  };

  FilterBank(Index outputs, Index inputs, FunctionRef<double(Index output, Index input)> weight);

  Index outputs() const { return std::ssize(filters_); }

  /// in: [inputs, lanes]. out: [outputs, lanes].
  void apply(const float* in, float* out) const;

  /// out = ln(max(sum, floor))
  void apply_log(const float* in, float floor, float* out) const;

 private:
  std::vector<Filter> filters_;
};

}  // namespace limbic
