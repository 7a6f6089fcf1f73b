#include "limbic/kernels/cuda/sum_parts.h"

#include "limbic/kernels/cuda/grid.cuh"
#include "limbic/kernels/cuda/lanes.cuh"

namespace limbic::kernels::cuda {
namespace {

/// A block takes `width` neighbouring sums, and its threads / width teams share the parts.
__global__ void sum_parts_kernel(SumParts sum, int width) {
  const Index stride = sum.size + sum.tail_size;
  const Index i = Index{blockIdx.x} * width + threadIdx.x % width;
  const int teams = block_size / width;
  float total = 0;
  if (i < stride) {
    for (Index part = threadIdx.x / width; part < sum.count; part += teams) total += sum.parts[part * stride + i];
  }
  float* totals = shared_memory<float>();
  totals[threadIdx.x] = total;
  __syncthreads();
  if (static_cast<int>(threadIdx.x) >= width || i >= stride) return;

  for (int team = 1; team < teams; ++team) total += totals[team * width + threadIdx.x];
  if (sum.bias != nullptr) total += sum.bias[i % sum.columns];
  if (sum.relu) total = relu(total);
  if (i < sum.size && sum.y != nullptr) sum.y[i] = total;
  if (i >= sum.size && sum.tail != nullptr) sum.tail[i - sum.size] = total;
}

}  // namespace

void sum_parts(const SumParts& sum) {
  // Narrower blocks until a thread has about eight parts to read. Eight floats are the least that memory delivers.
  int width = block_size;
  while (width > 8 && sum.count > 8 * (block_size / width)) width /= 2;
  launch_grid("sum of parts", sum_parts_kernel,
              {ceil_div(sum.size + sum.tail_size, width), block_size, block_size * sizeof(float)}, sum, width);
}

}  // namespace limbic::kernels::cuda
