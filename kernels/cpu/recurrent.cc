#include "limbic/kernels/recurrent.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "limbic/kernels/cpu/scratch.h"
#include "limbic/kernels/gemm.h"
#include "limbic/kernels/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "limbic/kernels/cpu/recurrent.cc"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

// Sequences do not depend on each other, so a thread takes a block of them through all steps and waits for no one.
// A step is one small matrix product for the block, then the gates row by row while that product is in the cache.

HWY_BEFORE_NAMESPACE();
namespace limbic::kernels::HWY_NAMESPACE {
namespace {
#include "limbic/kernels/cpu/lanes-inl.h"
#include "limbic/kernels/cpu/math-inl.h"
#include "limbic/kernels/cpu/tile-inl.h"
#include "limbic/kernels/recurrent-inl.h"
// After tile-inl.h.
#include "limbic/kernels/cpu/packed-inl.h"

/// The sequences [first, first + rows), with two matrices of working memory that have a row for each.
struct Block {
  Sequences sequences;
  Index first, rows, stride;
  float* operand;  ///< the left side of a product
  float* product;

  Index longest() const {
    Index steps = 0;
    for (Index row = first; row < first + rows; ++row) steps = std::max(steps, sequences.length(row));
    return steps;
  }

  void multiply(const Matrix& left, const PackedMatrix& right) const { right.multiply(left, rows, product, stride); }

  /// Calls visit(row, position, operand's row, product's row) on each sequence that has an n-th step.
  template <class Visit>
  void for_each_row(Index n, const Visit& visit) const {
    for (Index i = 0, row = first; i < rows; ++i, ++row) {
      if (n < sequences.length(row)) visit(row, sequences.position(row, n), operand + i * stride, product + i * stride);
    }
  }

  /// Zeroes the padding in values [batch, steps, size], if there are any.
  void clear_padding(float* values, Index size) const {
    for (Index row = first; values != nullptr && row < first + rows; ++row) {
      const Index length = sequences.length(row);
      std::fill_n(values + sequences.position(row, length) * size, (sequences.steps - length) * size, 0.0F);
    }
  }
};

void for_each_block(const Sequences& sequences, Index units, Index width, FunctionRef<void(const Block&)> body) {
  constexpr Index most_rows = 8 * tile_rows;
  constexpr Index cached_weights = 1 << 17;  // what a core's own cache holds
  // Larger weights are fetched again at each step, which only many rows repay. With few rows the threads share out the
  // columns of each product instead, and so read only a part of the weights each.
  const bool share_columns = units * width > cached_weights && sequences.batch < 2 * tile_rows * Index{thread_count()};
  const Index grain = share_columns ? sequences.batch : grain_for(sequences.steps * units * width, products_per_thread);
  parallel_for(sequences.batch, grain, [&](Index begin, Index end) {
    const Index rows = ceil_div(end - begin, ceil_div(end - begin, most_rows));
    const Index stride = round_up(width, lane_count) + lane_count;  // no power of 2, whose rows would share cache sets
    const Scratch memory(2 * rows * stride);
    for (Index first = begin; first < end; first += rows) {
      body({sequences, first, std::min(rows, end - first), stride, memory.data(), memory.data() + rows * stride});
    }
  });
}

/// One vector of units, in rows that hold one or more gates side by side.
struct Units {
  Index units, first, count;

  HWY_INLINE Lanes get(const float* row, Index gate = 0) const { return load(row + gate * units + first, count); }
  HWY_INLINE void set(float* row, Index gate, Lanes value) const { store(value, row + gate * units + first, count); }
  /// Sets gates 0, 1, ...
  template <class... Values>
  HWY_INLINE void set_all(float* row, Values... values) const {
    Index gate = 0;
    (set(row, gate++, values), ...);
  }
};

template <class Body>
HWY_INLINE void for_each_unit(Index units, const Body& body) {
  for_each_vector(units, [&](Index i, Index n) LIMBIC_INLINE_LAMBDA { body(Units{units, i, n}); });
}

/// Copies a row to its position in values [batch, steps, units], if there are any.
HWY_INLINE void save(const float* row, float* values, Index at, Index units) {
  if (values == nullptr) return;
  for_each_unit(units, [=](Units u) LIMBIC_INLINE_LAMBDA { u.set_all(values + at * units, u.get(row)); });
}

/// The gates of one sequence's step, given h U + b'. For Cell::gru that is the first half, which leaves r h in `rh`.
HWY_FLATTEN void step(const Recurrence& k, Index row, Index at, float* rh, const float* from_h) {
  const Index units = k.units;
  float* gates = k.gates + at * gate_count(k.cell) * units;
  float* h = k.h + row * units;
  const auto a = [=](Units u, Index gate) LIMBIC_INLINE_LAMBDA { return u.get(gates, gate) + u.get(from_h, gate); };
  save(h, k.h_before, at, units);
  if (k.cell == Cell::gru) {
    for_each_unit(units, [=](Units u) LIMBIC_INLINE_LAMBDA {
      GruGates g;
      u.set_all(rh, gru_reset(a(u, 0), a(u, 1), u.get(h), g));
      u.set_all(gates, g.r, g.z);
    });
    save(rh, k.kept, at, units);
  } else if (k.cell == Cell::gru_reset_after) {
    for_each_unit(units, [=](Units u) LIMBIC_INLINE_LAMBDA {
      GruGates g;
      u.set_all(h, gru_reset_after(a(u, 0), a(u, 1), u.get(gates, 2), u.get(from_h, 2), u.get(h), g));
      u.set_all(gates, g.r, g.z, g.n);
    });
    save(from_h + 2 * units, k.kept, at, units);
  } else {
    float* c = k.c + row * units;
    save(c, k.kept, at, units);
    for_each_unit(units, [=](Units u) LIMBIC_INLINE_LAMBDA {
      LstmGates g;
      Lanes memory = u.get(c);
      u.set_all(h, lstm({a(u, 0), a(u, 1), a(u, 2), a(u, 3)}, memory, g));
      u.set_all(c, memory);
      u.set_all(gates, g.i, g.f, g.g, g.o);
    });
  }
}

/// The second half of Cell::gru's step, given (r h) U + b'.
HWY_FLATTEN void finish_gru_step(const Recurrence& k, Index row, Index at, const float* from_rh) {
  float* gates = k.gates + at * 3 * k.units;
  float* h = k.h + row * k.units;
  for_each_unit(k.units, [=](Units u) LIMBIC_INLINE_LAMBDA {
    GruGates g;
    g.z = u.get(gates, 1);
    u.set_all(h, gru_update(u.get(gates, 2) + u.get(from_rh), u.get(h), g));
    u.set(gates, 2, g.n);
  });
}

void recur(const Recurrence& k) {
  k.sequences.check_lengths(k.cell);
  const Index units = k.units;
  const Index width = gate_count(k.cell) * units;
  const Index direct = direct_gate_count(k.cell) * units;
  const Matrix weights{k.weights, width};
  const PackedMatrix of_h(weights, units, direct, k.bias);
  const PackedMatrix of_rh(weights.block(0, direct), units, width - direct, k.bias ? k.bias + direct : nullptr);
  for_each_block(k.sequences, units, width, [&](const Block& block) HWY_ATTR {
    for (Index n = 0, steps = block.longest(); n < steps; ++n) {
      block.multiply({k.h + block.first * units, units}, of_h);
      block.for_each_row(n, [&](Index row, Index at, float* rh, float* from_h) { step(k, row, at, rh, from_h); });
      if (k.cell == Cell::gru) block.multiply({block.operand, block.stride}, of_rh);
      block.for_each_row(n, [&](Index row, Index at, float*, float* from_rh) HWY_ATTR {
        if (k.cell == Cell::gru) finish_gru_step(k, row, at, from_rh);
        save(k.h + row * units, k.h_after, at, units);
      });
    }
    for (float* values : {k.h_after, k.h_before, k.kept}) block.clear_padding(values, units);
  });
}

/// The gradients of one sequence's gates, and in `d` those of the recurrent product. For Cell::gru, r's is yet to come.
HWY_FLATTEN void step_back(const RecurrenceGradient& k, Index row, Index at, float* d) {
  const Index units = k.units;
  const Lanes clip = splat(k.clip);
  const float* h = k.h_before + at * units;
  const float* dh_after = k.dh_after != nullptr ? k.dh_after + at * units : nullptr;
  float* gates = k.gates + at * gate_count(k.cell) * units;
  float* kept = k.kept + at * units;
  float* dh = k.dh + row * units;
  const auto all_of_dh = [=](Units u) LIMBIC_INLINE_LAMBDA {
    return dh_after != nullptr ? u.get(dh) + u.get(dh_after) : u.get(dh);
  };
  if (k.cell == Cell::gru) {
    for_each_unit(units, [&](Units u) LIMBIC_INLINE_LAMBDA {
      Lanes dstate = all_of_dh(u);
      const GruGates g = gru_update_gradient({splat(0), u.get(gates, 1), u.get(gates, 2)}, u.get(h), clip, dstate);
      u.set(gates, 1, g.z);
      u.set(gates, 2, g.n);
      u.set_all(d, g.r, g.z, g.n);
      u.set_all(dh, dstate);
    });
  } else if (k.cell == Cell::gru_reset_after) {
    for_each_unit(units, [&](Units u) LIMBIC_INLINE_LAMBDA {
      const GruGates values{u.get(gates, 0), u.get(gates, 1), u.get(gates, 2)};
      Lanes dstate = all_of_dh(u);
      Lanes dh_n;
      const GruGates g = gru_reset_after_gradient(values, u.get(kept), u.get(h), clip, dstate, dh_n);
      u.set_all(gates, g.r, g.z, g.n);
      u.set_all(d, g.r, g.z, dh_n);
      u.set_all(kept, dh_n);
      u.set_all(dh, dstate);
    });
  } else {
    float* dc = k.dc + row * units;
    for_each_unit(units, [&](Units u) LIMBIC_INLINE_LAMBDA {
      const LstmGates values{u.get(gates, 0), u.get(gates, 1), u.get(gates, 2), u.get(gates, 3)};
      Lanes dmemory = u.get(dc);
      const LstmGates g = lstm_gradient(values, u.get(kept), all_of_dh(u), clip, dmemory);
      u.set_all(gates, g.i, g.f, g.g, g.o);
      u.set_all(d, g.i, g.f, g.g, g.o);
      u.set_all(dc, dmemory);
      u.set_all(dh, splat(0));
    });
  }
}

/// The gradient of Cell::gru's r, given that of r h.
HWY_FLATTEN void finish_gru_step_back(const RecurrenceGradient& k, Index row, Index at, float* d, const float* drh) {
  const Lanes clip = splat(k.clip);
  const float* h = k.h_before + at * k.units;
  float* gates = k.gates + at * 3 * k.units;
  float* dh = k.dh + row * k.units;
  for_each_unit(k.units, [&](Units u) LIMBIC_INLINE_LAMBDA {
    Lanes dstate = u.get(dh);
    const Lanes dr = gru_reset_gradient(u.get(gates), u.get(h), u.get(drh), clip, dstate);
    u.set_all(gates, dr);
    u.set_all(d, dr);
    u.set_all(dh, dstate);
  });
}

void recur_back(const RecurrenceGradient& k) {
  k.sequences.check_lengths(k.cell);
  const Index units = k.units;
  const Index width = gate_count(k.cell) * units;
  const Index direct = direct_gate_count(k.cell) * units;
  const Matrix transposed = Matrix{k.weights, width}.transposed();
  const PackedMatrix to_h(transposed, direct, units);
  const PackedMatrix to_rh(transposed.block(direct, 0), width - direct, units);
  for_each_block(k.sequences, units, width, [&](const Block& block) HWY_ATTR {
    for (Index n = block.longest() - 1; n >= 0; --n) {
      block.for_each_row(n, [&](Index row, Index at, float* d, float*) { step_back(k, row, at, d); });
      if (k.cell == Cell::gru) {
        block.multiply({block.operand + direct, block.stride}, to_rh);
        block.for_each_row(
            n, [&](Index row, Index at, float* d, float* drh) { finish_gru_step_back(k, row, at, d, drh); });
      }
      block.multiply({block.operand, block.stride}, to_h);
      block.for_each_row(n, [&](Index row, Index, float*, const float* through_weights) HWY_ATTR {
        float* dh = k.dh + row * units;
        for_each_unit(units, [=](Units u) LIMBIC_INLINE_LAMBDA { u.set_all(dh, u.get(dh) + u.get(through_weights)); });
      });
    }
    block.clear_padding(k.gates, width);
  });
}

}  // namespace
}  // namespace limbic::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace limbic::kernels {

HWY_EXPORT(recur);
void run(OnCpu, const Recurrence& recurrence) { HWY_DYNAMIC_DISPATCH(recur)(recurrence); }

HWY_EXPORT(recur_back);
void run(OnCpu, const RecurrenceGradient& recurrence) { HWY_DYNAMIC_DISPATCH(recur_back)(recurrence); }

}  // namespace limbic::kernels
#endif
