#include "limbic/tensor/ops/windows.h"

#include "limbic/kernels/error.h"

namespace limbic {
namespace {

const char* layout(int dimensions) {
  return dimensions == 1 ? "(batch, length, channels)" : "(batch, height, width, channels)";
}

}  // namespace

std::string to_string(const Extent& extent) {
  return extent.height == extent.width ? std::to_string(extent.width)
                                       : fmt::format("{}x{}", extent.height, extent.width);
}

Images::Images(std::string_view op, int dimensions, const Tensor& x)
    : op_(op), dimensions_(dimensions), shape_(x.shape()) {
  if (x.rank() != dimensions + 2) throw Error("{}: input is {} but must be {}", op, shape_, layout(dimensions));
  if (shape_.from(1).count() == 0) fail("only the batch may be empty");
}

Shape Images::result(Index rows, Index columns, Index result_channels) const {
  return dimensions_ == 1 ? Shape{batch(), columns, result_channels} : Shape{batch(), rows, columns, result_channels};
}

Extent Images::option(std::string_view name, Extent value, Index least, Index neutral) const {
  constexpr Index most = 1 << 24;
  if (value.height < least || value.width < least || value.height > most || value.width > most) {
    throw Error("{}: {} must be {} to {}, not {}", op_, name, least, most, to_string(value));
  }
  if (dimensions_ == 2) return value;
  if (value.height != value.width) throw Error("{}: {} must be one number, not {}", op_, name, to_string(value));
  return {neutral, value.width};
}

void Images::fail(std::string_view problem) const {
  throw Error("{}: input is {} {} but {}", op_, shape_, layout(dimensions_), problem);
}

}  // namespace limbic
