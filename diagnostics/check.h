#pragma once

#include <string>
#include <vector>

#include "limbic/diagnostics/cases.h"

namespace limbic {

/// Errors are the largest difference in a tensor, as a share of that tensor's largest value.
inline constexpr double reference_tolerance = 2e-5;  ///< a float32 sum of some thousand terms
inline constexpr double slope_tolerance = 2e-3;      ///< a difference of two float32 results a small step apart
/// TF32 keeps 10 bits of each factor, so a product is off by up to 2 x 2^-10; a gradient has passed through two.
inline constexpr double tf32_tolerance = 0x1p-8;
inline constexpr double vendor_tolerance = 2e-4;  ///< cuDNN may go by way of Winograd's transform or an FFT

/// Copies of a case's inputs. Those of parameters are parameters.
Tensors copies_on(Device device, const Tensors& inputs);

/// A case's result, then the gradient of each input that is a parameter, all on the CPU. dy is random but always the
/// same.
Tensors run_case(const OpCase& op_case, Device device);

/// The error of the worst tensor. Infinite if a shape differs or a value is not finite.
double largest_error(const Tensors& results, const Tensors& expected);

/// The error of the gradients on the reference device against finite differences, at a few values of each input.
double slope_error(const OpCase& op_case);

/// The case as it is checked in TF32. A ReLU or a maximum that followed rounded products could choose differently and
/// move a whole gradient, so such a case gets inputs that TF32 holds exactly.
OpCase for_tf32(OpCase op_case);

/// The outcome of one op's cases against one standard.
struct CheckResult {
  std::string op;
  std::string target;  ///< a SIMD target or GPU precision, against the reference; or "slopes" (finite differences)
  Index cases = 0;
  double error = 0;  ///< the largest
  double tolerance = 0;
  std::string worst_case;

  bool passed() const { return error <= tolerance; }
};

/// Checks the reference's gradients against finite differences, and `device` against the reference: the CPU on each of
/// its SIMD targets, a GPU in each of its precisions. Results come op by op.
std::vector<CheckResult> check_ops(const std::vector<OpCase>& cases, Device device = Device::cpu);

/// Checks the GPU's convolutions against cuDNN and its products against cuBLAS, in float32. A library that is not found
/// gives no results.
std::vector<CheckResult> check_against_vendor(const std::vector<OpCase>& cases);

}  // namespace limbic
