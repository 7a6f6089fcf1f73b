#include "limbic/kernels/dropout.h"

#include "limbic/kernels/parallel.h"

namespace limbic::kernels {

void run(OnHost, const DropoutMask& dropout) {
  const std::uint64_t draw_key = random_bits(dropout.key, *dropout.draw);
  parallel_for(dropout.count, grain_for(4), [dropout, draw_key](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) dropout.mask[i] = dropout.value(draw_key, i);
  });
}

}  // namespace limbic::kernels
