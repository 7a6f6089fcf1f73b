#include "limbic/tensor/ops/elementwise.h"

#include "limbic/diagnostics/cases.h"
#include "limbic/tensor/ops/activations.h"
#include "limbic/tensor/ops/views.h"

namespace limbic {
namespace {

using Unary = Tensor (*)(const Tensor&);
using Binary = Tensor (*)(const Tensor&, const Tensor&);

void add_unary(CaseTable& table, const std::string& op, Unary function, bool positive = false) {
  for (const Shape& shape : {Shape{table.size(1, 15)}, Shape{table.size(2, 9), table.size(17, 70)}, Shape{3, 11003}}) {
    table.add({op,
               {positive ? table.positive_parameter(shape) : table.parameter(shape, 2)},
               [function](const Tensors& in) { return function(in[0]); }});
  }
}

/// Equal shapes, then each kind of broadcast, then a transposed input.
void add_binary(CaseTable& table, const std::string& op, Binary function) {
  const Index a = table.size(2, 5);
  const Index b = table.size(2, 9);
  const Index c = table.size(17, 70);
  const std::pair<Shape, Shape> shapes[] = {{{a, b, c}, {a, b, c}}, {{a, b, c}, {c}},     {{a, b, 1}, {a, b, c}},
                                            {{a, 1, c}, {b, 1}},    {{a, b, c}, Shape{}}, {{31, 1100}, {1100}}};
  for (const auto& [left, right] : shapes) {
    table.add({op, {table.parameter(left, 2), table.positive_parameter(right)}, [function](const Tensors& in) {
                 return function(in[0], in[1]);
               }});
  }
  table.add({op,
             {table.parameter({b, c}, 2), table.positive_parameter({c, b})},
             [function](const Tensors& in) { return function(in[0], transpose(in[1])); },
             "transposed"});
}

}  // namespace

void add_elementwise_cases(CaseTable& table) {
  add_binary(table, "add", [](const Tensor& a, const Tensor& b) { return a + b; });
  add_binary(table, "subtract", [](const Tensor& a, const Tensor& b) { return a - b; });
  add_binary(table, "multiply", [](const Tensor& a, const Tensor& b) { return a * b; });
  add_binary(table, "divide", [](const Tensor& a, const Tensor& b) { return a / b; });
  add_binary(table, "maximum", maximum);
  add_binary(table, "minimum", minimum);

  add_unary(table, "scalar arithmetic", [](const Tensor& x) { return -(2 - x * 3) / 4 + 1 / (x + 5) - 0.5; }, true);
  add_unary(table, "clamp", [](const Tensor& x) { return clamp(x, -1, 2); });
  add_unary(table, "abs", abs);
  add_unary(table, "exp", exp);
  add_unary(table, "log", log, true);
  add_unary(table, "sqrt", sqrt, true);
  add_unary(table, "square", square);
  add_unary(table, "pow", [](const Tensor& x) { return pow(x, 3); });
  add_unary(table, "pow", [](const Tensor& x) { return pow(x, -1.7); }, true);
  add_unary(table, "relu", relu);
  add_unary(table, "leaky_relu", [](const Tensor& x) { return leaky_relu(x, 0.2); });
  add_unary(table, "elu", elu);
  add_unary(table, "sigmoid", sigmoid);
  add_unary(table, "silu", silu);
  add_unary(table, "tanh", tanh);

  const Shape shape{table.size(2, 9), table.size(17, 70)};
  const auto digits = [&] { return cast(table.indices(shape, 3), DType::float32); };
  table.add({"greater", {digits(), digits()}, [](const Tensors& in) { return greater(in[0], in[1]); }});
  table.add({"equal", {digits(), digits()}, [](const Tensors& in) { return equal(in[0], in[1]); }});
  table.add({"where",
             {table.indices(shape, 2), table.parameter(shape), table.parameter(shape.from(1))},
             [](const Tensors& in) { return where(in[0], in[1], in[2]); }});
  for (const DType dtype : {DType::int32, DType::uint8}) {
    table.add({"cast",
               {table.values({5, 7001}, 200)},
               [dtype](const Tensors& in) { return cast(cast(transpose(in[0]), dtype), DType::float32); },
               name_of(dtype)});
  }
}

}  // namespace limbic
