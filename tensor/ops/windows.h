#pragma once

#include <string>
#include <string_view>

#include "limbic/kernels/window.h"
#include "limbic/tensor/tensor.h"

// The geometry that convolution and pooling share.

namespace limbic {

/// A size along height and width. One number stands for both, and is what 1-D ops take.
struct Extent {
  constexpr Extent(Index both = 0) : height(both), width(both) {}
  constexpr Extent(Index rows, Index columns) : height(rows), width(columns) {}
  bool operator==(const Extent&) const = default;

  Index height, width;
};

/// "3", or "3x5" if the two differ.
std::string to_string(const Extent& extent);

/// An input of [batch, length, channels] or [batch, height, width, channels]. The first has height 1.
class Images {
 public:
  /// Throws, naming `op`, if x does not have that many `dimensions` between batch and channels.
  Images(std::string_view op, int dimensions, const Tensor& x);

  Index batch() const { return shape_[0]; }
  Index height() const { return dimensions_ == 2 ? shape_[1] : 1; }
  Index width() const { return shape_[-2]; }
  Index channels() const { return shape_[-1]; }

  /// The shape of a result with as many dimensions.
  Shape result(Index rows, Index columns, Index result_channels) const;
  /// An option as this input takes it: in 1-D the height becomes `neutral`. Throws if it is below `least`.
  Extent option(std::string_view name, Extent value, Index least, Index neutral) const;
  /// Throws "OP: input is [32, 48, 48, 3] (batch, height, width, channels) but PROBLEM".
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  std::string_view op_;
  int dimensions_;
  Shape shape_;
};

}  // namespace limbic
