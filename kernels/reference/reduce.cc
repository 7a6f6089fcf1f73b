#include "limbic/kernels/reduce.h"

#include "limbic/kernels/reference/lanes.h"

namespace limbic::kernels {

void run(OnReference, const Reduce& reduce) {
  for (Index o = 0; o < reduce.outer; ++o) {
    for (Index i = 0; i < reduce.inner; ++i) {
      const float* x = reduce.x + o * reduce.length * reduce.inner + i;
      double y = x[0];
      for (Index n = 1; n < reduce.length; ++n) {
        switch (reduce.reduction) {
          case Reduction::sum: y += x[n * reduce.inner]; break;
          case Reduction::max: y = reference::maximum(y, x[n * reduce.inner]); break;
          case Reduction::min: y = reference::minimum(y, x[n * reduce.inner]); break;
        }
      }
      reduce.y[o * reduce.inner + i] = y;
    }
  }
}

void run(OnHost, const ArgMax& argmax) {
  for (Index o = 0; o < argmax.outer; ++o) {
    for (Index i = 0; i < argmax.inner; ++i) {
      const float* x = argmax.x + o * argmax.length * argmax.inner + i;
      Index best = 0;
      for (Index n = 1; n < argmax.length; ++n) {
        if (x[n * argmax.inner] > x[best * argmax.inner]) best = n;
      }
      argmax.position[o * argmax.inner + i] = best;
    }
  }
}

}  // namespace limbic::kernels
