#pragma once

#include <fmt/core.h>

#include <array>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "limbic/kernels/index.h"

namespace limbic {

/// Up to max_rank numbers, one for each dimension: sizes, strides or an order of axes. Prints as [32, 48, 48, 1].
class Shape {
 public:
  Shape() = default;
  Shape(std::initializer_list<Index> sizes) : Shape(std::span(sizes.begin(), sizes.size())) {}
  explicit Shape(std::span<const Index> sizes);

  int rank() const { return rank_; }
  /// The product of the sizes; 1 for a scalar. Throws if a size is negative or the product is beyond any memory.
  Index count() const;

  /// A negative axis counts from the end.
  Index operator[](int axis) const { return sizes_[axis < 0 ? axis + rank_ : axis]; }
  Index& operator[](int axis) { return sizes_[axis < 0 ? axis + rank_ : axis]; }
  const Index* begin() const { return sizes_.data(); }
  const Index* end() const { return sizes_.data() + rank_; }

  /// `axis` as a number in [0, rank). Throws, naming `op`, if there is no such axis.
  int axis(int axis, std::string_view op) const;

  Shape first(int axes) const { return Shape(std::span(begin(), axes)); }
  Shape from(int axis) const { return Shape(std::span(begin() + axis, end())); }
  Shape with(int axis, Index size) const;
  Shape without(int axis) const { return first(axis) + from(axis + 1); }
  /// The two joined: [2, 3] + [4] is [2, 3, 4].
  Shape operator+(const Shape& tail) const;

  bool operator==(const Shape&) const = default;

 private:
  std::array<Index, max_rank> sizes_{};
  int rank_ = 0;
};

std::string to_string(const Shape& shape);

/// The strides of values that lie one after another, the last axis fastest.
Shape contiguous_strides(const Shape& shape);

/// The shape that both stretch to under NumPy's rules. Throws, naming `op`, if there is none.
Shape broadcast_shapes(const Shape& a, const Shape& b, std::string_view op);

}  // namespace limbic

template <>
struct fmt::formatter<limbic::Shape> {
  static constexpr auto parse(format_parse_context& context) { return context.begin(); }
  static auto format(const limbic::Shape& shape, format_context& context) {
    return fmt::format_to(context.out(), "{}", to_string(shape));
  }
};
