#pragma once

#include <functional>

#include "limbic/kernels/conv.h"
#include "limbic/kernels/gemm.h"

// Other libraries doing a kernel's job. A Gemm has no batch, bias or ReLU, and each factor is plain or transposed. A
// ConvGradient asks either for dx, or for dweights and dbias.

namespace limbic::bench {

struct PeerRun {
  std::function<void()> run;
  /// Brings the last run's results to where the job wants them. It is not timed.
  std::function<void()> deliver = [] {};
};

/// On all threads, or on one inside a parallel loop.
void eigen_multiply(const kernels::Gemm& gemm);
inline PeerRun with_eigen(const kernels::Gemm& gemm) {
  return {[gemm] { eigen_multiply(gemm); }};
}
PeerRun with_eigen(const kernels::Conv& conv);
PeerRun with_eigen(const kernels::ConvGradient& conv);

PeerRun with_onednn(const kernels::Gemm& gemm);
PeerRun with_onednn(const kernels::Conv& conv);
PeerRun with_onednn(const kernels::ConvGradient& conv);
PeerRun with_onednn_sgemm(const kernels::Gemm& gemm);

}  // namespace limbic::bench
