#include "limbic/diagnostics/cases.h"

namespace limbic {

std::string OpCase::name() const {
  std::string text = op;
  for (const Tensor& input : inputs) {
    if (input.defined()) text += " " + to_string(input.shape());
  }
  return options.empty() ? text : text + " " + options;
}

Tensor CaseTable::indices(const Shape& shape, Index bound) {
  std::vector<std::int32_t> drawn(shape.count());
  for (std::int32_t& index : drawn) index = static_cast<std::int32_t>(random.below(bound));
  return Tensor::from(shape, drawn);
}

std::vector<OpCase> op_cases(std::uint64_t seed) {
  CaseTable table(seed);
  add_elementwise_cases(table);
  add_shape_cases(table);
  add_matmul_cases(table);
  add_window_cases(table);
  add_recurrent_cases(table);
  add_normalization_cases(table);
  add_training_cases(table);
  return std::move(table.cases);
}

}  // namespace limbic
