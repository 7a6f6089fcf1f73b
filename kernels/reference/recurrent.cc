#include "limbic/kernels/recurrent.h"

#include <algorithm>
#include <vector>

#include "limbic/kernels/reference/lanes.h"

namespace limbic::kernels {
namespace reference {
#include "limbic/kernels/recurrent-inl.h"
}

namespace {

using reference::GruGates, reference::LstmGates;
using Vector = std::vector<double>;

/// Row `row` of a matrix with rows of `size`; zeros if there is no matrix.
Vector read(const float* matrix, Index row, Index size) {
  return matrix != nullptr ? Vector(matrix + row * size, matrix + (row + 1) * size) : Vector(size);
}

void write(const Vector& values, float* matrix, Index row) {
  if (matrix != nullptr) std::ranges::copy(values, matrix + row * std::ssize(values));
}

/// Sets the gates of unit u, which lie `units` apart.
void set_gates(Vector& gates, Index units, Index u, std::initializer_list<double> values) {
  for (Index gate = 0; const double value : values) gates[gate++ * units + u] = value;
}

/// h U + b'
Vector recurrent_product(const Recurrence& k, const Vector& h) {
  const Index width = gate_count(k.cell) * k.units;
  Vector product = read(k.bias, 0, width);
  for (Index u = 0; u < k.units; ++u) {
    for (Index j = 0; j < width; ++j) product[j] += h[u] * k.weights[u * width + j];
  }
  return product;
}

/// d U^T, over the gates [first, last) only.
Vector transposed_product(const RecurrenceGradient& k, const Vector& d, Index first, Index last) {
  Vector product(k.units);
  for (Index u = 0; u < k.units; ++u) {
    for (Index j = first * k.units; j < last * k.units; ++j) product[u] += d[j] * k.weights[u * std::ssize(d) + j];
  }
  return product;
}

/// Takes h and c through the step at position `at`.
void step(const Recurrence& k, Index at, Vector& h, Vector& c) {
  const Index units = k.units;
  const Vector from_x = read(k.gates, at, gate_count(k.cell) * units);
  Vector from_h = recurrent_product(k, h);
  const auto a = [&](Index gate, Index u) { return from_x[gate * units + u] + from_h[gate * units + u]; };
  Vector gates(from_x.size());
  Vector kept(units);
  std::vector<GruGates> gru(units);
  write(h, k.h_before, at);
  if (k.cell == Cell::gru) {
    for (Index u = 0; u < units; ++u) kept[u] = gru_reset(a(0, u), a(1, u), h[u], gru[u]);
    from_h = recurrent_product(k, kept);
  }
  for (Index u = 0; u < units; ++u) {
    if (k.cell == Cell::lstm) {
      LstmGates g{};
      kept[u] = c[u];
      h[u] = lstm({a(0, u), a(1, u), a(2, u), a(3, u)}, c[u], g);
      set_gates(gates, units, u, {g.i, g.f, g.g, g.o});
      continue;
    }
    GruGates& g = gru[u];
    if (k.cell == Cell::gru) {
      h[u] = gru_update(a(2, u), h[u], g);
    } else {
      kept[u] = from_h[2 * units + u];
      h[u] = gru_reset_after(a(0, u), a(1, u), from_x[2 * units + u], kept[u], h[u], g);
    }
    set_gates(gates, units, u, {g.r, g.z, g.n});
  }
  write(gates, k.gates, at);
  write(kept, k.kept, at);
  write(h, k.h_after, at);
}

/// Takes dh and dc back through the step at position `at`.
void step_back(const RecurrenceGradient& k, Index at, Vector& dh, Vector& dc) {
  const Index units = k.units;
  const Vector gates = read(k.gates, at, gate_count(k.cell) * units);
  const Vector h = read(k.h_before, at, units);
  const Vector dh_after = read(k.dh_after, at, units);
  const auto gate = [&](Index n, Index u) { return gates[n * units + u]; };
  Vector kept = read(k.kept, at, units);
  Vector d(gates.size());
  for (Index u = 0; u < units; ++u) {
    dh[u] += dh_after[u];
    if (k.cell == Cell::lstm) {
      const LstmGates values{gate(0, u), gate(1, u), gate(2, u), gate(3, u)};
      const LstmGates g = lstm_gradient(values, kept[u], dh[u], k.clip, dc[u]);
      set_gates(d, units, u, {g.i, g.f, g.g, g.o});
      dh[u] = 0;
    } else {
      const GruGates values{gate(0, u), gate(1, u), gate(2, u)};
      const GruGates g = k.cell == Cell::gru ? gru_update_gradient(values, h[u], k.clip, dh[u])
                                             : gru_reset_after_gradient(values, kept[u], h[u], k.clip, dh[u], kept[u]);
      set_gates(d, units, u, {g.r, g.z, g.n});
    }
  }
  if (k.cell == Cell::gru) {
    const Vector drh = transposed_product(k, d, 2, 3);
    for (Index u = 0; u < units; ++u) d[u] = reference::gru_reset_gradient(gate(0, u), h[u], drh[u], k.clip, dh[u]);
  }
  write(d, k.gates, at);
  write(kept, k.kept, at);

  if (k.cell == Cell::gru_reset_after) std::ranges::copy(kept, d.begin() + 2 * units);
  const Vector through_weights = transposed_product(k, d, 0, reference::direct_gate_count(k.cell));
  for (Index u = 0; u < units; ++u) dh[u] += through_weights[u];
}

}  // namespace

void run(OnReference, const Recurrence& recurrence) {
  const Sequences& sequences = recurrence.sequences;
  sequences.check_lengths(recurrence.cell);
  for (Index row = 0; row < sequences.batch; ++row) {
    Vector h = read(recurrence.h, row, recurrence.units);
    Vector c = read(recurrence.c, row, recurrence.units);
    for (Index n = 0; n < sequences.length(row); ++n) step(recurrence, sequences.position(row, n), h, c);
    for (Index n = sequences.length(row); n < sequences.steps; ++n) {
      for (float* output : {recurrence.h_after, recurrence.h_before, recurrence.kept}) {
        write(Vector(recurrence.units), output, sequences.position(row, n));
      }
    }
    write(h, recurrence.h, row);
    write(c, recurrence.c, row);
  }
}

void run(OnReference, const RecurrenceGradient& recurrence) {
  const Sequences& sequences = recurrence.sequences;
  sequences.check_lengths(recurrence.cell);
  for (Index row = 0; row < sequences.batch; ++row) {
    Vector dh = read(recurrence.dh, row, recurrence.units);
    Vector dc = read(recurrence.dc, row, recurrence.units);
    for (Index n = sequences.length(row) - 1; n >= 0; --n) step_back(recurrence, sequences.position(row, n), dh, dc);
    for (Index n = sequences.length(row); n < sequences.steps; ++n) {
      write(Vector(gate_count(recurrence.cell) * recurrence.units), recurrence.gates, sequences.position(row, n));
    }
    write(dh, recurrence.dh, row);
    write(dc, recurrence.dc, row);
  }
}

}  // namespace limbic::kernels
