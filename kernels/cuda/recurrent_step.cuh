#pragma once

#include "limbic/kernels/cuda/fault.cuh"
#include "limbic/kernels/cuda/grid.cuh"
#include "limbic/kernels/cuda/lanes.cuh"
#include "limbic/kernels/recurrent.h"

// What a thread does for one unit at one step, given the recurrent products. The two paths differ in how they get
// those.

namespace limbic::kernels::cuda {

#include "limbic/kernels/recurrent-inl.h"

/// All steps in one launch. Returns false, and does nothing, if the weights do not fit on one multiprocessor.
bool run_persistent(const Recurrence& k, const Fault& bad_length);
bool run_persistent(const RecurrenceGradient& k, const Fault& bad_length);

template <Cell cell>
struct CellConstant {};

/// Calls body(CellConstant<cell>()).
template <class Body>
auto with_cell(Cell cell, const Body& body) {
  if (cell == Cell::gru) return body(CellConstant<Cell::gru>());
  if (cell == Cell::gru_reset_after) return body(CellConstant<Cell::gru_reset_after>());
  return body(CellConstant<Cell::lstm>());
}

/// One sequence. If its length is impossible, that is reported and it counts as empty.
struct Sequence {
  __device__ Sequence(const Sequences& all, Index row, const Fault& bad_length)
      : length(static_cast<int>(all.length(row))), direction(all.reverse ? -1 : 1), first(all.position(row, 0)) {
    if (length >= 0 && length <= all.steps) return;
    bad_length.report(row, length, all.steps);
    length = 0;
  }

  /// As Sequences::position, for n below the length.
  __device__ Index position(int n) const { return first + n * direction; }

  int length, direction;
  Index first;
};

/// Zeroes one unit at a position in the padding.
__device__ inline void clear(const Recurrence& k, Index position, int unit) {
  if (k.h_after != nullptr) k.h_after[position * k.units + unit] = 0;
  if (k.h_before != nullptr) k.h_before[position * k.units + unit] = 0;
  if (k.kept != nullptr) k.kept[position * k.units + unit] = 0;
}

__device__ inline void clear(const RecurrenceGradient& k, Index position, int unit) {
  for (int g = 0; g < gate_count(k.cell); ++g) k.gates[(position * gate_count(k.cell) + g) * k.units + unit] = 0;
}

/// A unit's gates at one position, in registers. They are read well before their use, which hides the memory's delay.
template <Cell cell>
class Gates {
 public:
  static constexpr int count = gate_count(cell);

  __device__ void read(float* gates, Index units, Index position, int unit) {
    stored_ = gates + position * count * units + unit;
    units_ = static_cast<int>(units);
#pragma unroll
    for (int g = 0; g < count; ++g) values_[g] = stored_[g * units_];
  }

  __device__ float operator[](int gate) const { return values_[gate]; }

  /// Sets the gates from `gate` on, in memory too.
  template <class... Values>
  __device__ void write(int gate, Values... values) {
    ((stored_[gate * units_] = values_[gate] = values, ++gate), ...);
  }

 private:
  float values_[count] = {};
  float* stored_ = nullptr;
  int units_ = 0;
};

template <Cell cell>
class Step {
 public:
  __device__ void read(const Recurrence& k, Index position, int unit) {
    at_ = position * k.units + unit;
    gates_.read(k.gates, k.units, position, unit);
  }

  /// Given h U + b' for the direct gates, returns the new h. For Cell::gru this is the first half, and returns r h.
  __device__ float take(const Recurrence& k, const float* from_h, float h, float& c) {
    const auto a = [&](int gate) { return gates_[gate] + from_h[gate]; };
    save(k.h_before, h);
    if constexpr (cell == Cell::gru) {
      GruGates g{};
      const float rh = gru_reset(a(0), a(1), h, g);
      gates_.write(0, g.r, g.z);
      return save(k.kept, rh);
    } else if constexpr (cell == Cell::gru_reset_after) {
      GruGates g{};
      h = gru_reset_after(a(0), a(1), gates_[2], save(k.kept, from_h[2]), h, g);
      gates_.write(0, g.r, g.z, g.n);
      return save(k.h_after, h);
    } else {
      LstmGates g{};
      save(k.kept, c);
      h = lstm({a(0), a(1), a(2), a(3)}, c, g);
      gates_.write(0, g.i, g.f, g.g, g.o);
      return save(k.h_after, h);
    }
  }

  /// The second half of Cell::gru's step: given (r h) U + b', returns the new h.
  __device__ float finish(const Recurrence& k, float from_rh, float h) {
    GruGates g{.z = gates_[1]};
    h = gru_update(gates_[2] + from_rh, h, g);
    gates_.write(2, g.n);
    return save(k.h_after, h);
  }

 private:
  __device__ float save(float* values, float value) const {
    if (values != nullptr) values[at_] = value;
    return value;
  }

  Gates<cell> gates_;
  Index at_ = 0;
};

template <Cell cell>
class StepBack {
 public:
  __device__ void read(const RecurrenceGradient& k, Index position, int unit) {
    at_ = position * k.units + unit;
    gates_.read(k.gates, k.units, position, unit);
    if (cell != Cell::lstm) h_ = k.h_before[at_];
    if (cell != Cell::gru) kept_ = k.kept[at_];
    if (k.dh_after != nullptr) dh_after_ = k.dh_after[at_];
  }

  /// Gives in `d` the gradient of each gate's recurrent product, and leaves in dh what does not pass through those. For
  /// Cell::gru this is the first half, without d[0].
  __device__ void take(const RecurrenceGradient& k, float& dh, float& dc, float* d) {
    dh += dh_after_;
    if constexpr (cell == Cell::gru) {
      const GruGates g = gru_update_gradient({0, gates_[1], gates_[2]}, h_, k.clip, dh);
      gates_.write(1, d[1] = g.z, d[2] = g.n);
    } else if constexpr (cell == Cell::gru_reset_after) {
      const GruGates g = gru_reset_after_gradient({gates_[0], gates_[1], gates_[2]}, kept_, h_, k.clip, dh, d[2]);
      gates_.write(0, d[0] = g.r, d[1] = g.z, g.n);
      k.kept[at_] = d[2];
    } else {
      const LstmGates g = lstm_gradient({gates_[0], gates_[1], gates_[2], gates_[3]}, kept_, dh, k.clip, dc);
      gates_.write(0, d[0] = g.i, d[1] = g.f, d[2] = g.g, d[3] = g.o);
      dh = 0;
    }
  }

  /// The second half of Cell::gru's step: given the gradient of r h, returns d[0].
  __device__ float finish(const RecurrenceGradient& k, float drh, float& dh) {
    gates_.write(0, gru_reset_gradient(gates_[0], h_, drh, k.clip, dh));
    return gates_[0];
  }

 private:
  Gates<cell> gates_;
  float h_ = 0, kept_ = 0, dh_after_ = 0;
  Index at_ = 0;
};

}  // namespace limbic::kernels::cuda
