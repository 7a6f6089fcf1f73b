#include "limbic/layers/init.h"

#include <algorithm>
#include <cmath>

#include "limbic/kernels/error.h"
#include "limbic/tensor/ops/elementwise.h"
#include "limbic/tensor/ops/matmul.h"
#include "limbic/tensor/ops/reduce.h"
#include "limbic/tensor/ops/views.h"

namespace limbic {
namespace {

/// Gram-Schmidt on Gaussian rows, which gives every rotation the same chance. rows <= columns.
Tensor orthonormal_rows(Index rows, Index columns, Random& random) {
  Tensor matrix = random_normal({rows, columns}, random);
  for (Index i = 0; i < rows; ++i) {
    const Tensor done = slice(matrix, 0, {0, i});
    Tensor row = select(matrix, 0, i);
    // The second round removes what rounding left of the earlier rows.
    for (int round = 0; round < 2; ++round) row = row - matmul(matmul(done, row), done);
    select(matrix, 0, i).assign(row / sqrt(sum(square(row))));
  }
  return matrix;
}

}  // namespace

Tensor initial_weights(const Shape& shape, Init init, Random& random, Index groups) {
  if (shape.rank() < 2 || shape.count() == 0) throw Error("weights must be [..., inputs, outputs], not {}", shape);
  const Index outputs = shape[-1];
  const Index fan_in = shape.count() / outputs;
  const Index fan_out = shape.count() / shape[-2] / groups;
  if (init == Init::orthogonal) {
    const Tensor rows = orthonormal_rows(std::min(fan_in, outputs), std::max(fan_in, outputs), random);
    return reshape(fan_in <= outputs ? rows : transpose(rows), shape).as_parameter();
  }
  const double variance = 2.0 / (init == Init::he ? fan_in : fan_in + fan_out);
  const double bound = std::sqrt(3 * variance);
  return random_uniform(shape, random, -bound, bound).as_parameter();
}

Tensor random_uniform(const Shape& shape, Random& random, double low, double high) {
  Tensor values = Tensor::empty(shape);
  std::generate_n(values.data(), values.count(), [&] { return static_cast<float>(random.uniform(low, high)); });
  return values;
}

Tensor random_normal(const Shape& shape, Random& random, double deviation) {
  Tensor values = Tensor::empty(shape);
  std::generate_n(values.data(), values.count(), [&] { return static_cast<float>(deviation * random.normal()); });
  return values;
}

}  // namespace limbic
