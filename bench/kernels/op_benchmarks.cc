#include <algorithm>
#include <cmath>
#include <memory>

#include "bench/kernels/benchmarks.h"
#include "bench/kernels/trial.h"
#include "limbic/diagnostics/check.h"
#include "limbic/kernels/update.h"
#include "limbic/nn.h"
#include "limbic/tensor/operands.h"
#include "limbic/tensor/ops/normalization.h"
#include "limbic/tensor/ops/recurrent.h"

namespace limbic::bench {
namespace {

constexpr const char* sized_cases[] = {
    // The networks' at batch 32.
    "gru 32x50x128", "gru 32x50x512", "gru_reset_after 32x50x128", "lstm 32x50x128", "standardize_pixels 1600x2304",
    "sum 32x50x2304 axis=1", "subtract 32x50x2304 32x1x2304", "relu 1600x256", "dropout 32x384", "cross_entropy 32x6",
    "take 3000x1582 rows=32", "adam 1852198",
    // Odd and large ones.
    "gru 1x200x40 units=77", "lstm 16x20x256 units=512", "max_pool 32x48x48x32", "average_pool 32x48x48x32",
    "max_pool 7x37x53x13 size=3 stride=2", "batch_norm 32x48x48x32", "standardize 1000x2304", "log_softmax 512x1001",
    "sum 2048x2048 axis=0", "argmax 2048x1001", "permute 64x255x257", "tanh 1000003", "add 8388608",
    "take 4096x512 rows=8192", "sgd 1852198"};

/// Draws the inputs, when they are needed.
using Recipe = std::function<OpCase(CaseTable&)>;

const std::vector<OpCase>& table_cases() {
  static const std::vector<OpCase> cases = op_cases();
  return cases;
}

Trial trial_of(const OpCase& op_case, Device device, bool is_backward) {
  const Tensors inputs = copies_on(device, op_case.inputs);
  const auto forward = [inputs, run = op_case.run] { return run(inputs); };
  if (!is_backward) return {.run = forward, .note = op_case.options};
  const auto y = std::make_shared<Tensor>(forward());
  const Tensor dy = Tensor::full(y->shape(), 0.5, DType::float32, device);
  const auto prepare = [=] {
    for (const Tensor& input : inputs) input.clear_grad();
    *y = forward();
  };
  return {.run = [=] { backward(*y, dy); }, .prepare = prepare, .note = op_case.options};
}

/// A case's rows follow one another, so the last one's inputs are kept.
const OpCase& drawn(const std::string& name, const Recipe& recipe) {
  static std::pair<std::string, OpCase> last;
  CaseTable table(0);
  if (last.first != name) last = {name, recipe(table)};
  return last.second;
}

void add_rows(const std::string& name, bool has_gradient, const Recipe& recipe) {
  for (const bool is_backward : {false, true}) {
    if (is_backward && !has_gradient) break;
    for (const Device device : {Device::reference, Device::cpu}) {
      const char* code = device == Device::cpu ? "tuned" : "plain";
      add_trial(fmt::format("{}/{}/{}", name, is_backward ? "backward" : "forward", code),
                [=] { return trial_of(drawn(name, recipe), device, is_backward); });
    }
  }
}

bool has_gradient(const OpCase& op_case) { return std::ranges::any_of(op_case.inputs, &Tensor::is_parameter); }

Recipe recurrence_recipe(Cell cell, CaseText& text) {
  const Shape x = text.shape(3, 3, "BATCHxSTEPSxFEATURES");
  const Index units = text.take("units", 128);
  const Index width = gate_count(cell) * units;
  return [=](CaseTable& table) -> OpCase {
    return {.inputs = {table.parameter(x), table.parameter({x[2], width}, 1 / std::sqrt(x[2])),
                       table.parameter({units, width}, 1 / std::sqrt(units)), table.parameter({width})},
            .run = [cell](const Tensors& in) {
              return recurrence(in[0], {in[1], in[2], in[3]}, {.cell = cell, .sequence = false}).state.h;
            }};
  };
}

/// The kernel alone, as an Optimizer would clear the gradient.
Recipe update_recipe(bool is_adam, const Shape& shape) {
  const auto step = [is_adam](const Tensors& in) {
    const kernels::UpdateSlot slots[] = {
        {in[0].count(), in[0].data(), in[1].data(), in[2].data(), is_adam ? in[3].data() : nullptr}};
    const float rate = 1e-3F;
    const std::int32_t steps = 100;
    if (is_adam) {
      launch(in[0].device(), kernels::AdamUpdate{slots, &rate, &steps, 0.9, 0.999, 1e-8});
    } else {
      launch(in[0].device(), kernels::SgdUpdate{slots, &rate, 0.9F});
    }
    return in[0];
  };
  return [=](CaseTable& table) -> OpCase {
    return {.inputs = {table.values(shape), table.values(shape), Tensor::zeros(shape), Tensor::zeros(shape)},
            .run = step};
  };
}

Recipe unary_recipe(const Shape& x, const std::function<Tensor(const Tensor&)>& op) {
  return [=](CaseTable& table) -> OpCase {
    return {.inputs = {table.parameter(x)}, .run = [op](const Tensors& in) { return op(in[0]); }};
  };
}

/// For ops with options, or with inputs whose shapes follow from the first. Empty for any other.
Recipe own_recipe(CaseText& text) {
  const std::string& op = text.op();
  for (const Cell cell : {Cell::gru, Cell::gru_reset_after, Cell::lstm}) {
    if (op == name_of(cell)) return recurrence_recipe(cell, text);
  }
  if (op == "max_pool" || op == "average_pool") {
    const Index size = text.take("size", 2);
    const PoolOptions options{.size = size, .stride = text.take("stride", size)};
    const auto pool = op == "max_pool" ? max_pool2d : average_pool2d;
    return unary_recipe(text.shape(4, 4, "BATCHxHEIGHTxWIDTHxCHANNELS"),
                        [=](const Tensor& x) { return pool(x, options); });
  }
  if (op == "sum") {
    const auto axis = static_cast<int>(text.take("axis", text.shapes()[0].rank() - 1));
    return unary_recipe(text.shape(1, max_rank, "of any rank"), [axis](const Tensor& x) { return sum(x, axis); });
  }
  if (op == "permute") {
    return unary_recipe(text.shape(3, 3, "of three axes"),
                        [](const Tensor& x) { return contiguous(transpose(x, 1, 2)); });
  }
  if (op == "batch_norm") {
    return [x = text.shape(2, max_rank, "BATCHx...xCHANNELS")](CaseTable& table) -> OpCase {
      const Shape channels{x[-1]};
      return {
          .inputs = {table.parameter(x), table.parameter(channels), table.parameter(channels), Tensor::zeros(channels),
                     Tensor::zeros(channels)},
          .run = [](const Tensors& in) { return batch_norm(in[0], in[1], in[2], {in[3], in[4]}, NormalizeBy::batch); }};
    };
  }
  if (op == "cross_entropy") {
    return [x = text.shape(2, 2, "BATCHxCLASSES")](CaseTable& table) -> OpCase {
      return {.inputs = {table.parameter(x), table.indices({x[0]}, x[1])},
              .run = [](const Tensors& in) { return cross_entropy(in[0], in[1]); }};
    };
  }
  if (op == "take") {
    return [x = text.shape(2, 2, "ROWSxVALUES"), rows = text.take("rows", 32)](CaseTable& table) -> OpCase {
      return {.inputs = {table.parameter(x), table.indices({rows}, x[0])},
              .run = [](const Tensors& in) { return take(in[0], in[1]); }};
    };
  }
  return {};
}

/// The same for ops without a gradient.
Recipe own_forward_recipe(const CaseText& text) {
  if (text.op() == "adam" || text.op() == "sgd") return update_recipe(text.op() == "adam", text.shape(1, 1, "COUNT"));
  if (text.op() != "standardize_pixels") return {};
  return [x = text.shape(2, 2, "FRAMESxPIXELS")](CaseTable& table) -> OpCase {
    return {.inputs = {cast(table.indices(x, 256), DType::uint8)},
            .run = [](const Tensors& in) { return standardize(in[0]); }};
  };
}

/// The op's first case in the table that has the right rank, or else its first.
const OpCase& table_case_like(const CaseText& text) {
  const OpCase* first = nullptr;
  for (const OpCase& op_case : table_cases()) {
    if (op_case.op != text.op()) continue;
    if (op_case.inputs[0].rank() == text.shapes()[0].rank()) return op_case;
    if (first == nullptr) first = &op_case;
  }
  if (first == nullptr) text.fail("there is no such op; --benchmark_list_tests shows them");
  return *first;
}

/// The last shape also serves for any further inputs.
Recipe resized_recipe(const OpCase& original, const std::vector<Shape>& shapes) {
  return [=](CaseTable& table) {
    OpCase resized = original;
    for (std::size_t i = 0; i < resized.inputs.size(); ++i) {
      Tensor& input = resized.inputs[i];
      if (!input.defined() || input.dtype() != DType::float32) continue;
      const Shape& shape = shapes[std::min(i, shapes.size() - 1)];
      const Tensor values = min(input).item() > 0 ? table.positive_parameter(shape) : table.parameter(shape);
      input = input.is_parameter() ? values : values.detach();
    }
    return resized;
  };
}

void add_table_benchmarks() {
  std::map<std::string, std::vector<const OpCase*>> by_op;
  for (const OpCase& op_case : table_cases()) {
    if (op_case.inputs[0].count() > 0) by_op[op_case.op].push_back(&op_case);
  }
  const auto size = [](const OpCase* op_case) { return op_case->inputs[0].count(); };
  for (const auto& [op, cases] : by_op) {
    std::vector<const OpCase*> chosen{std::ranges::min(cases, {}, size), std::ranges::max(cases, {}, size)};
    if (chosen[0] == chosen[1]) chosen.pop_back();
    for (const OpCase* op_case : chosen) {
      add_rows(fmt::format("table/{} {}", op, as_typed(op_case->inputs[0].shape())), has_gradient(*op_case),
               [op_case](CaseTable&) { return *op_case; });
    }
  }
}

}  // namespace

void add_op_benchmark(CaseText text) {
  if (const Recipe recipe = own_recipe(text)) {
    add_rows(text.text(), true, recipe);
  } else if (const Recipe forward_only = own_forward_recipe(text)) {
    add_rows(text.text(), false, forward_only);
  } else {
    const OpCase& original = table_case_like(text);
    add_rows(text.text(), has_gradient(original), resized_recipe(original, text.shapes()));
  }
  text.finish();
}

void add_op_benchmarks() {
  for (const char* text : sized_cases) add_op_benchmark(CaseText(text));
  add_table_benchmarks();
}

}  // namespace limbic::bench
