#include "limbic/tensor/ops/recurrent.h"

#include <cmath>

#include "limbic/diagnostics/cases.h"
#include "limbic/kernels/error.h"
#include "limbic/tensor/ops/join.h"
#include "limbic/tensor/ops/views.h"

namespace limbic {
namespace {

struct Variant {
  Index batch, steps, features, units;
  bool reverse = false;
  bool unequal_lengths = false;
  bool initial_state = false;
  bool biases = true;
  bool sequence = true;
  double clip = 0;
};

/// The first is full and the second empty.
Tensor unequal_lengths(CaseTable& table, Index batch, Index steps) {
  Tensor lengths = table.indices({batch}, steps + 1);
  lengths.data<std::int32_t>()[0] = static_cast<std::int32_t>(steps);
  lengths.data<std::int32_t>()[1] = 0;
  return lengths;
}

/// The case's result is the op's sequence and final states, one after another along the steps.
void add_recurrence(CaseTable& table, Cell cell, const Variant& v) {
  const Index width = gate_count(cell) * v.units;
  const auto parameter_if = [&](bool wanted, const Shape& shape) {
    return wanted ? table.parameter(shape, 0.5) : Tensor();
  };
  const RecurrenceOptions options{cell, v.reverse, v.clip, v.sequence};
  table.add({name_of(cell),
             {table.parameter({v.batch, v.steps, v.features}),
              table.parameter({v.features, width}, 1 / std::sqrt(v.features)),
              table.parameter({v.units, width}, 1 / std::sqrt(v.units)), parameter_if(v.biases, {width}),
              parameter_if(v.biases, {width}), v.unequal_lengths ? unequal_lengths(table, v.batch, v.steps) : Tensor(),
              parameter_if(v.initial_state, {v.batch, v.units}),
              parameter_if(v.initial_state && cell == Cell::lstm, {v.batch, v.units})},
             [options](const Tensors& in) {
               const RecurrentResult y =
                   recurrence(in[0], {in[1], in[2], in[3], in[4]}, options, in[5], {in[6], in[7]});
               if (!options.sequence) return y.state.h;
               Tensors parts{y.sequence, unsqueeze(y.state.h, 1)};
               if (y.state.c.defined()) parts.push_back(unsqueeze(y.state.c, 1));
               return concatenate(parts, 1);
             },
             fmt::format("reverse {} clip {} sequence {}", v.reverse, v.clip, v.sequence),
             v.clip == 0});
}

}  // namespace

void add_recurrent_cases(CaseTable& table) {
  for (const Cell cell : {Cell::gru, Cell::gru_reset_after, Cell::lstm}) {
    add_recurrence(table, cell, {1, 1, 1, 1});
    add_recurrence(table, cell, {.batch = 2, .steps = 0, .features = 3, .units = 4, .initial_state = true});
    for (const bool reverse : {false, true}) {
      for (const bool unequal : {false, true}) {
        for (const double clip : {0.0, 0.05}) {
          add_recurrence(table, cell,
                         {table.size(3, 8), table.size(2, 7), table.size(1, 9), table.size(2, 35), reverse, unequal,
                          table.coin(), table.coin(), table.coin(), clip});
        }
      }
    }
    // Threads share out the sequences; then several blocks of them on each thread; then the columns of large weights.
    add_recurrence(table, cell, {table.size(13, 15), 9, 8, 64, true, true, true});
    add_recurrence(table, cell, {table.size(150, 160), 4, 3, table.size(17, 20), false, true, true});
    add_recurrence(table, cell, {3, 3, 2, table.size(257, 270), table.coin(), true, true});
    // On a GPU: the most units that stay on one multiprocessor, some fewer, and one more.
    add_recurrence(table, cell, {3, 4, 2, 128, false, false, false, false, false});
    add_recurrence(table, cell, {3, 4, 2, 2 * table.size(33, 63) + 1, true, true, true, true, true, 0.05});
    add_recurrence(table, cell, {3, 3, 2, 129, true, true, true, true, true, 0.05});
    add_recurrence(table, cell, {2, 2, 2, 129, false, false, false, false, false});
  }
}

}  // namespace limbic
