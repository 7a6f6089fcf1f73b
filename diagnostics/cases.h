#pragma once

#include <functional>
#include <string>
#include <vector>

#include "limbic/layers/init.h"

namespace limbic {

using Tensors = std::vector<Tensor>;

/// One call of one op. The table of these drives `limbic check` and the tests, on every device and SIMD target.
struct OpCase {
  std::string op;
  /// On the CPU. The gradient of each that is a parameter is checked too.
  Tensors inputs;
  /// Is given copies of the inputs on the device under test, and may change them.
  std::function<Tensor(const Tensors& in)> run;
  std::string options;  ///< for messages: whatever the inputs' shapes do not show
  /// False if the gradient is by design not the result's slope, as with clipping.
  bool has_true_gradient = true;

  /// "conv2d [3, 9, 7, 5] [3, 3, 5, 8] [8] stride 2"
  std::string name() const;
};

/// Collects cases, and draws their sizes and values.
class CaseTable {
 public:
  explicit CaseTable(std::uint64_t seed) : random(seed) {}

  void add(OpCase next) { cases.push_back(std::move(next)); }

  Index size(Index low, Index high) { return random.between(low, high); }
  bool coin() { return random.below(2) == 0; }
  Tensor values(const Shape& shape, double deviation = 1) { return random_normal(shape, random, deviation); }
  Tensor parameter(const Shape& shape, double deviation = 1) { return values(shape, deviation).as_parameter(); }
  Tensor positive_parameter(const Shape& shape) { return random_uniform(shape, random, 0.5, 3).as_parameter(); }
  /// int32 values in [0, bound).
  Tensor indices(const Shape& shape, Index bound);

  Random random;
  std::vector<OpCase> cases;
};

/// The cases of every op. Each seed gives other sizes and values.
std::vector<OpCase> op_cases(std::uint64_t seed = 0);

// One file each, in diagnostics/cases.
void add_elementwise_cases(CaseTable& table);
void add_shape_cases(CaseTable& table);
void add_matmul_cases(CaseTable& table);
void add_window_cases(CaseTable& table);
void add_recurrent_cases(CaseTable& table);
void add_normalization_cases(CaseTable& table);
void add_training_cases(CaseTable& table);

}  // namespace limbic
