#include "limbic/kernels/gemm.h"

#include "limbic/kernels/reference/lanes.h"

namespace limbic::kernels {

void run(OnReference, const Gemm& gemm) {
  float* c = gemm.c;
  for (Index n = 0; n < gemm.batch; ++n) {
    const Matrix a = gemm.a.item(n);
    const Matrix b = gemm.b.item(n);
    for (Index row = 0; row < gemm.rows; ++row) {
      for (Index column = 0; column < gemm.columns; ++column) {
        double sum = gemm.bias != nullptr ? gemm.bias[column] : 0;
        for (Index k = 0; k < gemm.depth; ++k) sum += double{*a.at(row, k)} * *b.at(k, column);
        *c++ = gemm.relu ? reference::relu(sum) : sum;
      }
    }
  }
}

}  // namespace limbic::kernels
