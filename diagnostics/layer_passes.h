#pragma once

#include <variant>

#include "limbic/diagnostics/cases.h"
#include "limbic/diagnostics/kernel_timing.h"
#include "limbic/kernels/conv.h"
#include "limbic/kernels/gemm.h"

namespace limbic {

inline constexpr const char* layer_pass_names[] = {"forward", "dx", "dweights"};

/// One kernel of a Linear or a convolution, on random values, to be timed.
struct LayerPass {
  using Job = std::variant<kernels::Gemm, kernels::Conv, kernels::ConvGradient>;

  const char* name;
  Job job;
  Tensors results;   ///< what the job writes
  Tensors operands;  ///< the rest of what it points to

  void run() const;
  kernels::Work work() const;
  /// Copies the results to the CPU and then spoils them, so that a peer cannot agree by writing nothing.
  Tensors take_results() const;
};

/// In the order of layer_pass_names.
std::vector<LayerPass> passes_of(const ProductSize& size, Device device);
std::vector<LayerPass> passes_of(const ConvSize& size, Device device);

/// Throws UsageError unless there can be such a layer.
void check_size(const ProductSize& size);
void check_size(const ConvSize& size);

/// "32x384 -> 384"
std::string describe(const ProductSize& size);
/// "1600x13x13x32 -> 64 k3 s2 pool2"
std::string describe(const ConvSize& size);

kernels::ConvShape shape_of(const ConvSize& size);

}  // namespace limbic
