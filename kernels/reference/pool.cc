#include "limbic/kernels/pool.h"

#include <algorithm>
#include <vector>

#include "limbic/kernels/reference/lanes.h"

namespace limbic::kernels {
namespace {

/// Calls visit(output, inputs) for each element of y, with the elements of x that its window covers.
template <class Visit>
void for_each_window(const PoolShape& shape, const Visit& visit) {
  const auto& [pooling, batch, channels, height, width] = shape;
  std::vector<Index> inputs;
  Index output = 0;
  for (Index n = 0; n < batch; ++n) {
    for (Index row = 0; row < height.output; ++row) {
      for (Index column = 0; column < width.output; ++column) {
        for (Index channel = 0; channel < shape.channels; ++channel) {
          const Index first_pixel = n * height.input * width.input;
          inputs.clear();
          for_each_tap(height, width, row, column,
                       [&](Index, Index pixel) { inputs.push_back((first_pixel + pixel) * shape.channels + channel); });
          visit(output++, inputs);
        }
      }
    }
  }
}

}  // namespace

void run(OnReference, const Pool& pool) {
  for_each_window(pool.shape, [&](Index output, const std::vector<Index>& inputs) {
    double sum = 0;
    double largest = pool.x[inputs[0]];
    for (const Index input : inputs) {
      sum += pool.x[input];
      largest = reference::maximum(largest, pool.x[input]);
    }
    pool.y[output] = pool.shape.pooling == Pooling::max ? largest : sum / inputs.size();
  });
}

void run(OnReference, const PoolGradient& pool) {
  const PoolShape& shape = pool.shape;
  std::vector<double> dx(shape.batch * shape.height.input * shape.width.input * shape.channels);
  for_each_window(shape, [&](Index output, const std::vector<Index>& inputs) {
    if (shape.pooling == Pooling::max) {
      dx[std::ranges::max(inputs, {}, [&](Index input) { return pool.x[input]; })] += pool.dy[output];
    } else {
      for (const Index input : inputs) dx[input] += double{pool.dy[output]} / inputs.size();
    }
  });
  std::ranges::copy(dx, pool.dx);
}

}  // namespace limbic::kernels
