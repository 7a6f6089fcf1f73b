#include "limbic/tensor/ops/normalization.h"

#include "limbic/diagnostics/cases.h"
#include "limbic/tensor/ops/elementwise.h"
#include "limbic/tensor/ops/join.h"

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

void add_batch_norm_cases(CaseTable& table) {
  for (const Shape& shape :
       {Shape{5, 1}, Shape{table.size(5, 40), table.size(2, 20)}, Shape{3, 40, table.size(40, 47), 3},
        Shape{4, table.size(17, 20), 19, 32}, Shape{table.size(250, 300), table.size(129, 150)}}) {
    const Shape channels{shape[-1]};
    const auto inputs = [&](const Tensor& x) {
      return Tensors{x, table.parameter(channels), table.parameter(channels), table.values(channels),
                     table.positive_parameter(channels).detach()};
    };
    const auto by = [](NormalizeBy source) {
      return [source](const Tensors& in) { return batch_norm(in[0], in[1], in[2], {in[3], in[4]}, source); };
    };
    table.add({"batch_norm", inputs(table.parameter(shape)), by(NormalizeBy::batch), "training"});
    table.add({"batch_norm", inputs(table.values(shape)), by(NormalizeBy::batch), "training, no dx"});
    table.add({"batch_norm", inputs(far_from_zero(table, shape)), by(NormalizeBy::batch), "training, mean 1e4", false});
    table.add({"batch_norm", inputs(table.parameter(shape)), by(NormalizeBy::running), "predicting"});
    table.add({"batch_norm", inputs(table.values(shape)),
               [](const Tensors& in) {
                 batch_norm(in[0], in[1], in[2], {in[3], in[4]}, NormalizeBy::batch, {.momentum = 0.7});
                 return stack({in[3], in[4]});
               },
               "running statistics", false});
  }
}

}  // namespace

void add_normalization_cases(CaseTable& table) {
  add_standardize_cases(table);
  add_batch_norm_cases(table);
}

}  // namespace limbic
