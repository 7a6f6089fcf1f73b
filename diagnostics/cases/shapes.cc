#include "limbic/diagnostics/cases.h"
#include "limbic/tensor/ops/join.h"
#include "limbic/tensor/ops/reduce.h"
#include "limbic/tensor/ops/softmax.h"
#include "limbic/tensor/ops/views.h"

namespace limbic {
namespace {

using AlongAxis = Tensor (*)(const Tensor&, int);

/// Each axis of a small tensor, and axes long enough to be cut into pieces.
void add_along_axes(CaseTable& table, const std::string& op, AlongAxis function, bool has_gradient = true) {
  const Shape small{table.size(2, 5), table.size(2, 19), table.size(17, 40)};
  const std::pair<Shape, int> choices[] = {{small, 0},
                                           {small, 1},
                                           {small, -1},
                                           {{table.size(2, 9), table.size(2, 7)}, 1},
                                           {{7, table.size(4100, 5000)}, 1},
                                           {{table.size(4100, 5000), 9}, 0}};
  for (const auto& [shape, axis] : choices) {
    table.add({op,
               {has_gradient ? table.parameter(shape) : table.values(shape)},
               [function, chosen = axis](const Tensors& in) { return function(in[0], chosen); },
               fmt::format("axis {}", axis)});
  }
}

void add_views(CaseTable& table) {
  const Shape shape{table.size(2, 5), table.size(5, 9), table.size(17, 40)};
  const auto add = [&](const std::string& op, const std::function<Tensor(const Tensor&)>& view) {
    table.add({op, {table.parameter(shape)}, [view](const Tensors& in) { return view(in[0]); }});
  };
  add("reshape", [](const Tensor& x) { return reshape(transpose(x, 0, 2), {-1, x.size(1)}); });
  add("reshape", [](const Tensor& x) { return unsqueeze(flatten(x), 1); });
  add("permute", [](const Tensor& x) { return permute(x, {2, 0, 1}); });
  add("broadcast_to",
      [shape](const Tensor& x) { return broadcast_to(unsqueeze(x, 2), {2, shape[0], shape[1], 3, shape[2]}); });
  add("slice", [](const Tensor& x) { return slice(slice(x, -1, {2, -1, 3}), 1, {.begin = 1}); });
  add("select", [](const Tensor& x) { return select(x, 1, -2); });

  for (const int axis : {0, 1, -1}) {
    table.add({"concatenate",
               {table.parameter(shape), table.parameter(shape.with(axis, 1)), table.parameter(shape.with(axis, 4))},
               [axis](const Tensors& in) { return concatenate({in[0], in[1], in[2], in[0]}, axis); }});
    table.add({"stack", {table.parameter(shape), table.parameter(shape)}, [axis](const Tensors& in) {
                 return stack(in, axis);
               }});
  }
  for (const Shape& rows : {shape, Shape{41, 1003}}) {
    table.add({"take", {table.parameter(rows), table.indices({3, 13}, rows[0])}, [](const Tensors& in) {
                 return take(in[0], in[1]);
               }});
  }
}

}  // namespace

void add_shape_cases(CaseTable& table) {
  add_views(table);
  add_along_axes(table, "sum", [](const Tensor& x, int axis) { return sum(x, axis); });
  add_along_axes(table, "mean", [](const Tensor& x, int axis) { return mean(x, axis, Axis::keep); });
  add_along_axes(table, "variance", [](const Tensor& x, int axis) { return variance(x, axis); });
  add_along_axes(table, "max", [](const Tensor& x, int axis) { return max(x, axis); });
  add_along_axes(table, "min", [](const Tensor& x, int axis) { return min(x, axis); });
  add_along_axes(table, "argmax", argmax, false);
  add_along_axes(table, "softmax", softmax);
  add_along_axes(table, "log_softmax", log_softmax);
  table.add({"sum", {table.positive_parameter({3, 30011})}, [](const Tensors& in) { return sum(in[0]); }, "all"});
  table.add({"max", {table.parameter({3, 30011})}, [](const Tensors& in) { return max(in[0]); }, "all"});
}

}  // namespace limbic
