#include "limbic/kernels/update.h"

#include <vector>

#include "limbic/kernels/cuda/lanes.cuh"
#include "limbic/kernels/cuda/sums.cuh"

namespace limbic::kernels {
namespace cuda {
namespace {
#include "limbic/kernels/update-inl.h"

/// Parameters, as one argument of a kernel. A block takes a chunk at a time, and each of its threads four values.
struct SlotTable {
  static constexpr int capacity = 64;  // arguments are limited to 4 KB
  static constexpr Index chunk_size = 4 * block_size;

  Grid grid(Index shared_bytes) const {
    return {std::clamp<Index>(chunks, 1, 4 * properties().multiprocessors), block_size, shared_bytes};
  }

  /// Calls body(slot, i, n) for this thread's runs of n <= 4 values.
  template <class Body>
  __device__ void for_each_run(const Body& body) const {
    int s = 0;
    for (Index chunk = blockIdx.x; chunk < chunks; chunk += gridDim.x) {
      while (s + 1 < count && chunk >= first_chunk[s + 1]) ++s;
      const Index i = (chunk - first_chunk[s]) * chunk_size + 4 * threadIdx.x;
      if (i < slots[s].count) body(slots[s], i, static_cast<int>(std::min<Index>(slots[s].count - i, 4)));
    }
  }

  UpdateSlot slots[capacity];
  Index first_chunk[capacity];
  Index chunks;
  int count;
};

std::vector<SlotTable> tables_of(std::span<const UpdateSlot> slots) {
  std::vector<SlotTable> tables;
  for (const UpdateSlot& slot : slots) {
    if (tables.empty() || tables.back().count == SlotTable::capacity) tables.emplace_back();
    SlotTable& table = tables.back();
    table.slots[table.count] = slot;
    table.first_chunk[table.count++] = table.chunks;
    table.chunks += ceil_div(slot.count, SlotTable::chunk_size);
  }
  return tables;
}

/// In one access if it can be. Values past the n-th are 0.
__device__ float4 load(const float* from, int n) {
  if (n == 4 && is_aligned(16, from)) return *reinterpret_cast<const float4*>(from);
  return make_float4(from[0], n > 1 ? from[1] : 0, n > 2 ? from[2] : 0, n > 3 ? from[3] : 0);
}

__device__ void store(float4 values, float* to, int n) {
  if (n == 4 && is_aligned(16, to)) {
    *reinterpret_cast<float4*>(to) = values;
    return;
  }
  to[0] = values.x;
  if (n > 1) to[1] = values.y;
  if (n > 2) to[2] = values.z;
  if (n > 3) to[3] = values.w;
}

__global__ void sum_squares(const __grid_constant__ SlotTable table, float* block_sums) {
  float sum = 0;
  table.for_each_run([&](const UpdateSlot& slot, Index i, int n) {
    const float4 g = load(slot.gradient + i, n);
    sum += g.x * g.x + g.y * g.y + g.z * g.z + g.w * g.w;
  });
  sum = block_sum(sum, shared_memory());
  if (threadIdx.x == 0) block_sums[blockIdx.x] = sum;
}

__global__ void finish_norm(const GradientNorm norm, const float* block_sums, Index count) {
  float sum = 0;
  for_each_index(count, [&](Index i) { sum += block_sums[i]; });
  sum = block_sum(sum, shared_memory());
  if (threadIdx.x == 0) store_norm(norm, sum);
}

__global__ void adam_step(const __grid_constant__ SlotTable table, const AdamUpdate adam) {
  auto* const shared = shared_memory<AdamFactors>();
  if (threadIdx.x == 0) *shared = adam_factors(adam);  // in float64, which most cards are slow at
  __syncthreads();
  const AdamFactors k = *shared;
  table.for_each_run([&](const UpdateSlot& slot, Index i, int n) {
    const float4 g = load(slot.gradient + i, n);
    float4 w = load(slot.weights + i, n);
    float4 m = load(slot.momentum + i, n);
    float4 v = load(slot.variance + i, n);
    adam_update(k, g.x, w.x, m.x, v.x);
    adam_update(k, g.y, w.y, m.y, v.y);
    adam_update(k, g.z, w.z, m.z, v.z);
    adam_update(k, g.w, w.w, m.w, v.w);
    store(w, slot.weights + i, n);
    store(m, slot.momentum + i, n);
    store(v, slot.variance + i, n);
  });
}

__global__ void sgd_step(const __grid_constant__ SlotTable table, const SgdUpdate sgd) {
  const SgdFactors k = sgd_factors(sgd);
  table.for_each_run([&](const UpdateSlot& slot, Index i, int n) {
    const float4 g = load(slot.gradient + i, n);
    float4 w = load(slot.weights + i, n);
    float4 m = slot.momentum != nullptr ? load(slot.momentum + i, n) : make_float4(0, 0, 0, 0);
    sgd_update(k, g.x, w.x, m.x);
    sgd_update(k, g.y, w.y, m.y);
    sgd_update(k, g.z, w.z, m.z);
    sgd_update(k, g.w, w.w, m.w);
    store(w, slot.weights + i, n);
    if (slot.momentum != nullptr) store(m, slot.momentum + i, n);
  });
}

/// The list of slots lies in host memory, so the GPU gets them as a table instead.
template <class Kernel>
Kernel without_slots(Kernel kernel) {
  kernel.slots = {};
  return kernel;
}

}  // namespace
}  // namespace cuda

void run(OnCuda, const GradientNorm& norm) {
  constexpr Index shared_bytes = cuda::warp_size * sizeof(float);
  const std::vector<cuda::SlotTable> tables = cuda::tables_of(norm.slots);
  Index blocks = 0;
  for (const cuda::SlotTable& table : tables) blocks += table.grid(shared_bytes).blocks.x;
  const cuda::Workspace<float> block_sums(blocks);
  float* next = block_sums.data();
  for (const cuda::SlotTable& table : tables) {
    const cuda::Grid grid = table.grid(shared_bytes);
    cuda::launch_grid("gradient_squares", cuda::sum_squares, grid, table, next);
    next += grid.blocks.x;
  }
  cuda::launch_grid("gradient_norm", cuda::finish_norm, {1, cuda::block_size, shared_bytes}, cuda::without_slots(norm),
                    block_sums.data(), blocks);
}

void run(OnCuda, const AdamUpdate& adam) {
  for (const cuda::SlotTable& table : cuda::tables_of(adam.slots)) {
    cuda::launch_grid("adam", cuda::adam_step, table.grid(sizeof(AdamFactors)), table, cuda::without_slots(adam));
  }
}

void run(OnCuda, const SgdUpdate& sgd) {
  for (const cuda::SlotTable& table : cuda::tables_of(sgd.slots)) {
    cuda::launch_grid("sgd", cuda::sgd_step, table.grid(0), table, cuda::without_slots(sgd));
  }
}

}  // namespace limbic::kernels
