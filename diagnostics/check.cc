#include "limbic/diagnostics/check.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <tuple>

#include "limbic/kernels/cpu/targets.h"
#include "limbic/kernels/cuda/memory.h"
#include "limbic/kernels/cuda/runtime.h"
#include "limbic/kernels/cuda/vendor/choice.h"
#include "limbic/kernels/parallel.h"
#include "limbic/tensor/autograd.h"
#include "limbic/tensor/ops/elementwise.h"

namespace limbic {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

std::vector<float> values_of(const Tensor& x) { return cast(x.to(Device::cpu), DType::float32).to_vector(); }

Tensor fixed_dy(const Shape& shape) {
  Random random(1);
  return random_uniform(shape, random, -1, 1);
}

/// What errors in tensors[n] are measured against: its largest value. A tensor of just a few sums can be near 0 because
/// their terms cancel, which does not make their rounding smaller, so it takes the largest value of the whole case.
double scale_of(const Tensors& tensors, std::size_t n) {
  constexpr Index few = 4;
  double largest = std::numeric_limits<float>::min();
  for (std::size_t other = 0; other < tensors.size(); ++other) {
    if (other != n && tensors[n].count() > few) continue;
    for (const float value : values_of(tensors[other])) largest = std::max<double>(largest, std::abs(value));
  }
  return largest;
}

/// The slope of L = the sum of y dy, as one value of one input goes from `back` below itself to `ahead` above.
double slope(const OpCase& op_case, std::size_t input, Index position, float back, float ahead) {
  const NoGrad no_grad;
  const float middle = op_case.inputs[input].data()[position];
  const auto result_at = [&](float value) {
    const Tensors inputs = copies_on(Device::reference, op_case.inputs);
    inputs[input].data()[position] = value;
    return values_of(op_case.run(inputs));
  };
  const std::vector<float> above = result_at(middle + ahead);
  const std::vector<float> below = result_at(middle - back);
  const std::vector<float> dy = fixed_dy({std::ssize(above)}).to_vector();
  double rise = 0;
  for (std::size_t i = 0; i < dy.size(); ++i) rise += (double{above[i]} - below[i]) * dy[i];
  return rise / (double{middle + ahead} - (middle - back));
}

/// A long step suffers from curvature and from kinks such as ReLU's, and a short one from rounding. A true gradient
/// agrees with the slope at some step between, and a wrong one at none. A kink that is nearer than the shortest step
/// spoils every central difference, but only one of the two sides.
double distance_from_slope(const OpCase& op_case, std::size_t input, Index position, double gradient, double scale) {
  double closest = infinity;
  const auto agrees = [&](float back, float ahead) {
    const double distance = std::abs(gradient - slope(op_case, input, position, back, ahead)) / scale;
    if (distance < closest) closest = distance;
    return closest < slope_tolerance / 10;
  };
  for (const float step : {0x1p-9F, 0x1p-12F, 0x1p-6F, 0x1p-3F, 0x1p-14F, 1.0F}) {
    if (agrees(step, step)) return closest;
  }
  if (!agrees(0x1p-14F, 0)) agrees(0, 0x1p-14F);
  return closest;
}

void note(std::vector<CheckResult>& results, const OpCase& op_case, const std::string& target, double error,
          double tolerance) {
  const auto is_its_row = [&](const CheckResult& result) { return result.op == op_case.op && result.target == target; };
  auto row = std::ranges::find_if(results, is_its_row);
  if (row == results.end()) row = results.insert(row, {.op = op_case.op, .target = target, .tolerance = tolerance});
  if (row->cases++ == 0 || error > row->error) {
    row->error = error;
    row->worst_case = op_case.name();
  }
}

bool has_slopes(const OpCase& op_case) {
  return op_case.has_true_gradient && std::ranges::any_of(op_case.inputs, &Tensor::is_parameter);
}

void check_cpu(const std::vector<OpCase>& cases, const std::vector<Tensors>& expected, Device device,
               std::vector<CheckResult>& results) {
  for (const std::string& target : simd_targets()) {
    const SimdTargetScope scope(target);
    for (std::size_t n = 0; n < cases.size(); ++n) {
      note(results, cases[n], target, largest_error(run_case(cases[n], device), expected[n]), reference_tolerance);
    }
  }
}

/// While it lives, each tensor on the GPU has an allocation of its exact size, so compute-sanitizer sees any overrun.
struct ExactAllocations {
  ExactAllocations() { kernels::cuda::set_caching(false); }
  ~ExactAllocations() { kernels::cuda::set_caching(true); }
};

void check_gpu(const std::vector<OpCase>& cases, const std::vector<Tensors>& expected,
               std::vector<CheckResult>& results) {
  const ExactAllocations exact;
  const PrecisionScope strict(Precision::float32);
  for (std::size_t n = 0; n < cases.size(); ++n) {
    const double error = largest_error(run_case(cases[n], Device::cuda), expected[n]);
    note(results, cases[n], "cuda float32", error, reference_tolerance);
  }
  const PrecisionScope fast(Precision::tf32);
  if (!kernels::cuda::uses_tf32()) return;
  for (const OpCase& original : cases) {
    const OpCase op_case = for_tf32(original);
    const double error = largest_error(run_case(op_case, Device::cuda), run_case(op_case, Device::reference));
    note(results, op_case, "cuda tf32", error, tf32_tolerance);
  }
}

}  // namespace

Tensors copies_on(Device device, const Tensors& inputs) {
  Tensors copies;
  for (const Tensor& input : inputs) {
    const Tensor copy = input.defined() ? input.clone().to(device) : Tensor();
    copies.push_back(input.is_parameter() ? copy.as_parameter() : copy);
  }
  return copies;
}

OpCase for_tf32(OpCase op_case) {
  if (op_case.op.find("relu") == std::string::npos) return op_case;
  op_case.inputs = copies_on(Device::cpu, op_case.inputs);
  for (const Tensor& input : op_case.inputs) {
    if (!input.defined() || input.dtype() != DType::float32) continue;
    for (float& value : std::span(input.data(), input.count())) {
      value = std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) >> 13 << 13);
    }
  }
  return op_case;
}

Tensors run_case(const OpCase& op_case, Device device) {
  const Tensors inputs = copies_on(device, op_case.inputs);
  const Tensor y = op_case.run(inputs);
  Tensors results{y.to(Device::cpu).clone()};
  if (y.requires_grad()) backward(y, fixed_dy(y.shape()).to(device));
  for (const Tensor& input : inputs) {
    if (!input.is_parameter()) continue;
    results.push_back(input.grad().defined() ? input.grad().to(Device::cpu) : Tensor::zeros(input.shape()));
  }
  return results;
}

double largest_error(const Tensors& results, const Tensors& expected) {
  if (results.size() != expected.size()) return infinity;
  double largest = 0;
  for (std::size_t n = 0; n < results.size(); ++n) {
    if (results[n].shape() != expected[n].shape() || results[n].dtype() != expected[n].dtype()) return infinity;
    const std::vector<float> actual = values_of(results[n]);
    const std::vector<float> wanted = values_of(expected[n]);
    const double scale = scale_of(expected, n);
    for (std::size_t i = 0; i < actual.size(); ++i) {
      const double error = std::abs(double{actual[i]} - wanted[i]) / scale;
      if (!std::isfinite(error)) return infinity;
      largest = std::max(largest, error);
    }
  }
  return largest;
}

double slope_error(const OpCase& op_case) {
  constexpr int samples = 4;
  const Tensors results = run_case(op_case, Device::reference);
  Random random(2);
  double largest = 0;
  std::size_t result = 0;
  for (std::size_t input = 0; input < op_case.inputs.size(); ++input) {
    if (!op_case.inputs[input].is_parameter()) continue;
    const std::vector<float> gradient = values_of(results[++result]);
    const double scale = scale_of(results, result);
    for (int sample = 0; sample < samples && !gradient.empty(); ++sample) {
      // The largest value first, since a sparse gradient is 0 almost everywhere.
      const auto magnitude = [](float value) { return std::abs(value); };
      const Index position = sample == 0 ? std::ranges::max_element(gradient, {}, magnitude) - gradient.begin()
                                         : random.below(std::ssize(gradient));
      largest = std::max(largest, distance_from_slope(op_case, input, position, gradient[position], scale));
    }
  }
  return largest;
}

std::vector<CheckResult> check_against_vendor(const std::vector<OpCase>& cases) {
  const ExactAllocations exact;
  const PrecisionScope strict(Precision::float32);
  const auto run_with = [](const VendorKernels& kernels, const OpCase& op_case) {
    const VendorScope scope(kernels);
    return run_case(op_case, Device::cuda);
  };
  std::vector<CheckResult> results;
  for (const OpCase& op_case : cases) {
    const VendorKernels oracle{.convolutions = op_case.op.starts_with("conv"),
                               .products = op_case.op == "matmul" || op_case.op.starts_with("linear")};
    if (!(oracle.convolutions || oracle.products) || !can_use(oracle)) continue;
    const double error = largest_error(run_with({}, op_case), run_with(oracle, op_case));
    note(results, op_case, oracle.products ? "against cuBLAS" : "against cuDNN", error, vendor_tolerance);
  }
  return results;
}

std::vector<CheckResult> check_ops(const std::vector<OpCase>& cases, Device device) {
  std::vector<Tensors> expected(cases.size());
  std::vector<double> slope_errors(cases.size());
  parallel_jobs(std::ssize(cases), [&](Index n) {
    expected[n] = run_case(cases[n], Device::reference);
    if (has_slopes(cases[n])) slope_errors[n] = slope_error(cases[n]);
  });

  std::vector<CheckResult> results;
  for (std::size_t n = 0; n < cases.size(); ++n) {
    if (has_slopes(cases[n])) note(results, cases[n], "slopes", slope_errors[n], slope_tolerance);
  }
  if (device == Device::cuda) {
    check_gpu(cases, expected, results);
    std::ranges::move(check_against_vendor(cases), std::back_inserter(results));
  } else {
    check_cpu(cases, expected, device, results);
  }
  std::ranges::sort(results, {}, [](const CheckResult& result) { return std::tie(result.op, result.target); });
  return results;
}

}  // namespace limbic
