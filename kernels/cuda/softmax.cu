#include "limbic/kernels/softmax.h"

#include "limbic/kernels/cuda/fault.cuh"
#include "limbic/kernels/cuda/lanes.cuh"
#include "limbic/kernels/cuda/sums.cuh"

namespace limbic::kernels {
namespace cuda {
namespace {

/// A warp to a row.
__global__ void log_softmax_rows(const LogSoftmax softmax) {
  for_each_index(softmax.rows * warp_size, [&](Index thread) {
    const Index lane = thread % warp_size;
    const float* x = softmax.x + thread / warp_size * softmax.length;
    float* y = softmax.y + thread / warp_size * softmax.length;
    float largest = x[0];
    for (Index i = lane; i < softmax.length; i += warp_size) largest = maximum(largest, x[i]);
    largest = warp_reduce(largest, [](float a, float b) { return maximum(a, b); });
    float sum = 0;
    for (Index i = lane; i < softmax.length; i += warp_size) sum += exp(x[i] - largest);
    const float log_sum = log(warp_sum(sum));
    for (Index i = lane; i < softmax.length; i += warp_size) y[i] = x[i] - largest - log_sum;
  });
}

/// Each block sums over all rows for itself, which is cheaper than a second launch.
__global__ void cross_entropy(const CrossEntropy entropy, const Fault bad_label) {
  const auto is_class = [&](Index label) { return label >= 0 && label < entropy.classes; };
  const auto weight = [&](Index label) {
    return entropy.class_weights != nullptr && is_class(label) ? entropy.class_weights[label] : 1.0F;
  };
  float total_weight = 0;
  float loss = 0;
  for (Index row = threadIdx.x; row < entropy.rows; row += blockDim.x) {
    const Index label = entropy.labels[row];
    if (is_class(label)) {
      total_weight += weight(label);
      loss -= weight(label) * entropy.log_p[row * entropy.classes + label];
    } else {
      bad_label.report(row, label, entropy.classes - 1);
    }
  }
  total_weight = block_sum(total_weight, shared_memory());
  loss = block_sum(loss, shared_memory());
  const float scale = total_weight != 0 ? 1 / total_weight : 0;
  if (blockIdx.x == 0 && threadIdx.x == 0) *entropy.loss = loss * scale;
  if (entropy.dlogits == nullptr) return;
  for_each_index(entropy.rows * entropy.classes, [&](Index i) {
    const Index label = entropy.labels[i / entropy.classes];
    entropy.dlogits[i] = weight(label) * scale * (exp(entropy.log_p[i]) - (i % entropy.classes == label ? 1.0F : 0.0F));
  });
}

}  // namespace
}  // namespace cuda

void run(OnCuda, const LogSoftmax& softmax) {
  cuda::launch_grid("log_softmax", cuda::log_softmax_rows, cuda::grid_for(softmax.rows * cuda::warp_size), softmax);
}

void run(OnCuda, const CrossEntropy& entropy) {
  cuda::Grid grid = cuda::grid_for(entropy.dlogits != nullptr ? entropy.rows * entropy.classes : 1);
  grid.blocks.x = std::min(grid.blocks.x, entropy.classes);  // or the repeated sums would outweigh the gradient
  grid.shared_bytes = cuda::warp_size * sizeof(float);
  cuda::launch_grid("cross_entropy", cuda::cross_entropy, grid, entropy,
                    cuda::Fault("cross_entropy: row {} has label {} but the classes are 0 to {}"));
}

}  // namespace limbic::kernels
