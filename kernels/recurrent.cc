#include "limbic/kernels/recurrent.h"

#include "limbic/kernels/error.h"

namespace limbic::kernels {

void Sequences::check_lengths(Cell cell) const {
  for (Index row = 0; row < batch; ++row) {
    if (length(row) < 0 || length(row) > steps) {
      throw Error("{}: sequence {} has length {} but the input has {} steps", name_of(cell), row, length(row), steps);
    }
  }
}

}  // namespace limbic::kernels
