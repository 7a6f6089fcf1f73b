#include "limbic/tensor/ops/normalization.h"

#include "limbic/diagnostics/cases.h"
#include "limbic/tensor/ops/elementwise.h"

namespace limbic {
namespace {

/// Values whose mean is 10,000 times their deviation. Steps of finite differences are lost in them.
Tensor far_from_zero(CaseTable& table, const Shape& shape) { return (table.values(shape) + 1e4).as_parameter(); }

void add_standardize_cases(CaseTable& table) {
  for (const Shape& shape : {Shape{2, 1, 3}, Shape{table.size(2, 5), table.size(2, 9), table.size(3, 40)},
                             Shape{table.size(15, 20), 48, table.size(47, 49)}}) {
    for (const int first_axis : {1, -1}) {
      const auto run = [first_axis](const Tensors& in) { return standardize(in[0], first_axis, 0.01); };
      const char* axes = first_axis == 1 ? "from axis 1" : "last axis";
      table.add({"standardize", {table.parameter(shape)}, run, axes});
      table.add({"standardize", {cast(table.indices(shape, 256), DType::uint8)}, run, axes});
      table.add({"standardize", {far_from_zero(table, shape)}, run, axes, false});
    }
  }
}

}  // namespace

void add_normalization_cases(CaseTable& table) { add_standardize_cases(table); }

}  // namespace limbic
