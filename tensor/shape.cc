#include "limbic/tensor/shape.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "limbic/kernels/error.h"

namespace limbic {

Shape::Shape(std::span<const Index> sizes) : rank_(static_cast<int>(sizes.size())) {
  if (sizes.size() > max_rank) throw Error("a tensor has at most {} dimensions, not {}", max_rank, sizes.size());
  std::ranges::copy(sizes, sizes_.begin());
}

Index Shape::count() const {
  constexpr Index limit = Index{1} << 48;
  Index product = 1;  // of the sizes that are not 0, so that strides cannot overflow either
  bool empty = false;
  for (const Index size : *this) {
    if (size < 0) throw Error("shape {} has a negative size", *this);
    empty = empty || size == 0;
    if (__builtin_mul_overflow(product, std::max<Index>(size, 1), &product) || product > limit) {
      throw Error("shape {} is too large", *this);
    }
  }
  return empty ? 0 : product;
}

int Shape::axis(int axis, std::string_view op) const {
  if (axis < -rank_ || axis >= rank_) throw Error("{}: shape {} has no axis {}", op, *this, axis);
  return axis < 0 ? axis + rank_ : axis;
}

Shape Shape::with(int axis, Index size) const {
  Shape result = *this;
  result[axis] = size;
  return result;
}

Shape Shape::operator+(const Shape& tail) const {
  std::array<Index, std::size_t{2} * max_rank> joined{};
  std::copy(tail.begin(), tail.end(), std::copy(begin(), end(), joined.begin()));
  return Shape(std::span(joined.data(), rank_ + tail.rank_));
}

std::string to_string(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape.begin(), shape.end(), ", ")); }

Shape contiguous_strides(const Shape& shape) {
  Shape strides = shape;
  Index stride = 1;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride *= shape[axis];
  }
  return strides;
}

Shape broadcast_shapes(const Shape& a, const Shape& b, std::string_view op) {
  Shape result = a.rank() >= b.rank() ? a : b;
  for (int axis = -1; axis >= -std::min(a.rank(), b.rank()); --axis) {
    if (a[axis] != b[axis] && a[axis] != 1 && b[axis] != 1) {
      throw Error("{}: shapes {} and {} do not broadcast: {} meets {}", op, a, b, a[axis], b[axis]);
    }
    result[axis] = a[axis] == 1 ? b[axis] : a[axis];
  }
  return result;
}

}  // namespace limbic
