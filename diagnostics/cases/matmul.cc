#include "limbic/tensor/ops/matmul.h"

#include <cmath>

#include "limbic/diagnostics/cases.h"
#include "limbic/tensor/ops/views.h"

namespace limbic {
namespace {

void add_product(CaseTable& table, const Shape& a, const Shape& b) {
  table.add(
      {"matmul", {table.parameter(a), table.parameter(b)}, [](const Tensors& in) { return matmul(in[0], in[1]); }});
}

void add_linear(CaseTable& table, const Shape& x, Index outputs) {
  const auto inputs = [&] {
    return Tensors{table.parameter(x), table.parameter({x[-1], outputs}, 1 / std::sqrt(x[-1])),
                   table.parameter({outputs})};
  };
  table.add({"linear", inputs(), [](const Tensors& in) { return linear(in[0], in[1], in[2]); }});
  table.add({"linear_relu", inputs(), [](const Tensors& in) { return linear_relu(in[0], in[1], in[2]); }});
}

}  // namespace

// A product's two gradients are products with one side transposed, so each case covers three layouts.
void add_matmul_cases(CaseTable& table) {
  for (int draw = 0; draw < 12; ++draw) {
    const Index depth = table.size(2, 70);
    add_product(table, {table.size(1, 40), depth}, {depth, table.size(2, 140)});
  }
  const Index m = table.size(2, 9);
  const Index k = table.size(17, 40);
  const Index n = table.size(17, 70);
  add_product(table, {k}, {k, n});
  add_product(table, {m, k}, {k});
  add_product(table, {k}, {3, k, n});
  add_product(table, {3, m, k}, {k, n});
  add_product(table, {m, k}, {3, k, n});
  add_product(table, {2, 1, m, k}, {3, k, n});
  add_product(table, {9, 33, 64}, {9, 64, 48});
  add_product(table, {m, 0}, {0, n});
  add_product(table, {0, k}, {k, n});
  table.add({"matmul",
             {table.parameter({k, 2 * m}), table.parameter({n, 3 * k})},
             [](const Tensors& in) {
               return matmul(transpose(slice(in[0], 1, {.step = 2})), transpose(slice(in[1], 1, {.step = 3})));
             },
             "strided"});
  table.add({"matmul",
             {table.parameter({k, table.size(260, 300)}), table.parameter({70, k})},
             [](const Tensors& in) { return matmul(transpose(in[0]), transpose(in[1])); },
             "both transposed"});

  add_linear(table, {m, 3, k}, n);
  add_linear(table, {k}, n);
  // Long enough in one dimension for several cache blocks, and for threads to share it.
  add_linear(table, {table.size(800, 900), 37}, 35);
  add_linear(table, {13, table.size(2100, 2300)}, 33);
  add_linear(table, {7, 270}, table.size(500, 600));
}

}  // namespace limbic
