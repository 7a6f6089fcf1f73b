#pragma once

#include <vector>

#include "limbic/tensor/tensor.h"
#include "tests/support/support.h"

namespace limbic {

inline void PrintTo(const Shape& shape, std::ostream* out) { *out << to_string(shape); }

/// 0, 1, 2, ... in this shape.
inline Tensor counting(const Shape& shape) {
  std::vector<float> values(shape.count());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i);
  return Tensor::from(shape, values);
}

inline void expect_values(const Tensor& x, const Shape& shape, const std::vector<float>& values, float tolerance = 0) {
  EXPECT_EQ(x.shape(), shape);
  EXPECT_THAT(x.to_vector(), testing::Pointwise(testing::FloatNear(tolerance), values));
}

inline void expect_close(const Tensor& x, const Tensor& expected, float tolerance = 0) {
  expect_values(x, expected.shape(), expected.to_vector(), tolerance);
}

}  // namespace limbic
