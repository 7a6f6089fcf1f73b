#include "limbic/diagnostics/check.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "limbic/kernels/cpu/targets.h"
#include "limbic/kernels/parallel.h"
#include "limbic/tensor/autograd.h"
#include "limbic/tensor/ops/elementwise.h"

namespace limbic {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

std::vector<float> values_of(const Tensor& x) { return cast(x.to(Device::cpu), DType::float32).to_vector(); }

Tensors copies_on(Device device, const Tensors& inputs) {
  Tensors copies;
  for (const Tensor& input : inputs) {
    const Tensor copy = input.defined() ? input.clone().to(device) : Tensor();
    copies.push_back(input.is_parameter() ? copy.as_parameter() : copy);
  }
  return copies;
}

Tensor fixed_dy(const Shape& shape) {
  Random random(1);
  return random_uniform(shape, random, -1, 1);
}

double largest_magnitude(const std::vector<float>& values) {
  double largest = std::numeric_limits<float>::min();
  for (const float value : values) largest = std::max<double>(largest, std::abs(value));
  return largest;
}

/// L = the sum of y dy, as a function of one value of one input.
class Probe {
 public:
  explicit Probe(const OpCase& op_case)
      : case_(op_case),
        y_(result(copies_on(Device::reference, op_case.inputs))),
        dy_(fixed_dy({std::ssize(y_)}).to_vector()) {}

  /// How far `gradient` is from the slope of L, beyond what the slope is uncertain by.
  double distance(std::size_t input, Index position, double gradient) const {
    const Slope left = slope(input, position, -step);
    const Slope right = slope(input, position, step);
    // The two sides differ where L curves, or where the step crosses a kink as in ReLU; the truth lies between.
    const double uncertainty = std::abs(right.value - left.value) / 2 + left.rounding + right.rounding;
    return std::max(std::abs(gradient - (left.value + right.value) / 2) - uncertainty, 0.0);
  }

 private:
  static constexpr float step = 0x1p-10F;
  struct Slope {
    double value, rounding;
  };

  std::vector<float> result(const Tensors& inputs) const {
    const NoGrad no_grad;
    return values_of(case_.run(inputs));
  }

  Slope slope(std::size_t input, Index position, float change) const {
    const Tensors inputs = copies_on(Device::reference, case_.inputs);
    float& value = inputs[input].data()[position];
    const double before = value;
    value += change;
    const double moved = value - before;
    const std::vector<float> y = result(inputs);
    double rise = 0;
    double squares = 0;  // of the terms that changed: each was rounded to float32
    for (std::size_t i = 0; i < y.size(); ++i) {
      rise += (double{y[i]} - y_[i]) * dy_[i];
      if (y[i] != y_[i]) squares += std::pow(double{y[i]} * dy_[i], 2);
    }
    return {rise / moved, std::numeric_limits<float>::epsilon() * std::sqrt(squares) / step};
  }

  const OpCase& case_;
  std::vector<float> y_, dy_;
};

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

}  // namespace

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
    const double scale = largest_magnitude(wanted);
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
  const Probe probe(op_case);
  Random random(2);
  double largest = 0;
  auto next_gradient = results.begin() + 1;
  for (std::size_t input = 0; input < op_case.inputs.size(); ++input) {
    if (!op_case.inputs[input].is_parameter()) continue;
    const std::vector<float> gradient = values_of(*next_gradient++);
    for (int sample = 0; sample < samples && !gradient.empty(); ++sample) {
      // The largest value first, since a sparse gradient is 0 almost everywhere.
      const auto magnitude = [](float value) { return std::abs(value); };
      const Index position = sample == 0 ? std::ranges::max_element(gradient, {}, magnitude) - gradient.begin()
                                         : random.below(std::ssize(gradient));
      const double error = probe.distance(input, position, gradient[position]) / largest_magnitude(gradient);
      if (!std::isfinite(error)) return infinity;
      largest = std::max(largest, error);
    }
  }
  return largest;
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
  for (const std::string& target : simd_targets()) {
    const SimdTargetScope scope(target);
    for (std::size_t n = 0; n < cases.size(); ++n) {
      note(results, cases[n], target, largest_error(run_case(cases[n], device), expected[n]), reference_tolerance);
    }
  }
  std::ranges::stable_sort(results, {}, &CheckResult::op);
  return results;
}

}  // namespace limbic
