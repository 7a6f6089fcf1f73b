#include "limbic/kernels/recurrent.h"

#include "limbic/kernels/cuda/recurrent_step.cuh"
#include "limbic/kernels/gemm.h"

// The general path, for weights that one multiprocessor cannot hold. Each step is a matrix product for the whole batch
// and then a kernel for the gates, with a thread for each unit of each sequence; Cell::gru takes two of each.

namespace limbic::kernels {
namespace cuda {
namespace {

/// Calls body(row, unit, its place in [batch, units], its sequence) for every unit of the batch.
template <class Kernel, class Body>
__device__ void for_each_unit(const Kernel& k, const Fault& bad_length, const Body& body) {
  for_each_index(k.sequences.batch * k.units, [&](Index i) {
    const Index row = i / k.units;
    body(row, static_cast<int>(i % k.units), i, Sequence(k.sequences, row, bad_length));
  });
}

/// `products` is h U + b' for the direct gates. Cell::gru leaves r h in `rh`.
template <Cell cell>
__global__ void take_step(const Recurrence k, int n, const float* products, float* rh, const Fault bad_length) {
  constexpr int direct = direct_gate_count(cell);
  for_each_unit(k, bad_length, [&](Index row, int unit, Index i, const Sequence& sequence) {
    if (n >= sequence.length) {
      if (cell == Cell::gru) rh[i] = 0;
      return clear(k, row * k.sequences.steps + n, unit);
    }
    Step<cell> step;
    step.read(k, sequence.position(n), unit);
    float from_h[direct];
#pragma unroll
    for (int g = 0; g < direct; ++g) from_h[g] = products[(row * direct + g) * k.units + unit];
    float c = cell == Cell::lstm ? k.c[i] : 0;
    (cell == Cell::gru ? rh : k.h)[i] = step.take(k, from_h, k.h[i], c);
    if (cell == Cell::lstm) k.c[i] = c;
  });
}

__global__ void finish_gru_step(const Recurrence k, int n, const float* from_rh, const Fault bad_length) {
  for_each_unit(k, bad_length, [&](Index, int unit, Index i, const Sequence& sequence) {
    if (n >= sequence.length) return;
    Step<Cell::gru> step;
    step.read(k, sequence.position(n), unit);
    k.h[i] = step.finish(k, from_rh[i], k.h[i]);
  });
}

/// Adds to dh what step n + 1 sent through the weights, and then takes step n back, unless n is -1. `d` is
/// [batch, width], for the gradients of the recurrent products.
template <Cell cell>
__global__ void take_step_back(const RecurrenceGradient k, int n, const float* through_weights, float* d,
                               const Fault bad_length) {
  constexpr int gates = gate_count(cell);
  for_each_unit(k, bad_length, [&](Index row, int unit, Index i, const Sequence& sequence) {
    float dh = k.dh[i] + (n + 1 < sequence.length ? through_weights[i] : 0);
    float d_unit[gates] = {};
    if (n >= sequence.length) {
      clear(k, row * k.sequences.steps + n, unit);
    } else if (n >= 0) {
      StepBack<cell> step;
      step.read(k, sequence.position(n), unit);
      float dc = cell == Cell::lstm ? k.dc[i] : 0;
      step.take(k, dh, dc, d_unit);
      if (cell == Cell::lstm) k.dc[i] = dc;
    }
    k.dh[i] = dh;
#pragma unroll
    for (int g = 0; g < gates; ++g) d[(row * gates + g) * k.units + unit] = d_unit[g];
  });
}

__global__ void finish_gru_step_back(const RecurrenceGradient k, int n, const float* drh, float* d,
                                     const Fault bad_length) {
  for_each_unit(k, bad_length, [&](Index row, int unit, Index i, const Sequence& sequence) {
    if (n >= sequence.length) return;
    StepBack<Cell::gru> step;
    step.read(k, sequence.position(n), unit);
    d[row * gate_count(Cell::gru) * k.units + unit] = step.finish(k, drh[i], k.dh[i]);
  });
}

void run_step_by_step(const Recurrence& k, const Fault& bad_length) {
  const Index batch = k.sequences.batch;
  const Index direct = direct_gate_count(k.cell) * k.units;
  const Matrix weights{k.weights, gate_count(k.cell) * k.units};
  const Workspace<float> products(batch * direct);
  const Workspace<float> rh(batch * k.units);
  const Grid grid = grid_for(batch * k.units);
  const auto kernel = with_cell(k.cell, []<Cell cell>(CellConstant<cell>) { return &take_step<cell>; });
  for (int n = 0; n < k.sequences.steps; ++n) {
    run(OnCuda{}, Gemm{batch, direct, k.units, {k.h, k.units}, weights, products.data(), k.bias});
    launch_grid("recurrent step", kernel, grid, k, n, products.data(), rh.data(), bad_length);
    if (k.cell != Cell::gru) continue;
    run(OnCuda{}, Gemm{batch,
                       k.units,
                       k.units,
                       {rh.data(), k.units},
                       weights.block(0, direct),
                       products.data(),
                       k.bias != nullptr ? k.bias + direct : nullptr});
    launch_grid("recurrent step", finish_gru_step, grid, k, n, products.data(), bad_length);
  }
}

void run_step_by_step(const RecurrenceGradient& k, const Fault& bad_length) {
  const Index batch = k.sequences.batch;
  const Index width = gate_count(k.cell) * k.units;
  const Index direct = direct_gate_count(k.cell) * k.units;
  const Matrix transposed = Matrix{k.weights, width}.transposed();
  const Workspace<float> d(batch * width);
  const Workspace<float> product(batch * k.units);
  const Grid grid = grid_for(batch * k.units);
  const auto kernel = with_cell(k.cell, []<Cell cell>(CellConstant<cell>) { return &take_step_back<cell>; });
  for (int n = static_cast<int>(k.sequences.steps) - 1;; --n) {
    launch_grid("recurrent step back", kernel, grid, k, n, product.data(), d.data(), bad_length);
    if (n < 0) return;
    if (k.cell == Cell::gru) {
      run(OnCuda{},
          Gemm{batch, k.units, k.units, {d.data() + direct, width}, transposed.block(direct, 0), product.data()});
      launch_grid("recurrent step back", finish_gru_step_back, grid, k, n, product.data(), d.data(), bad_length);
    }
    run(OnCuda{}, Gemm{batch, k.units, direct, {d.data(), width}, transposed, product.data()});
  }
}

template <class Kernel>
void recur(const Kernel& k) {
  if (k.sequences.batch == 0) return;
  const Fault bad_length(std::string(name_of(k.cell)) + ": sequence {} has length {} but the input has {} steps");
  if (!run_persistent(k, bad_length)) run_step_by_step(k, bad_length);
}

}  // namespace
}  // namespace cuda

void run(OnCuda, const Recurrence& recurrence) { cuda::recur(recurrence); }
void run(OnCuda, const RecurrenceGradient& recurrence) { cuda::recur(recurrence); }

}  // namespace limbic::kernels
