#pragma once

#include <cstdint>

namespace limbic {

/// Every size, position and stride. Signed, so that differences and padding need no care.
using Index = std::int64_t;

/// The most dimensions that a tensor can have.
inline constexpr int max_rank = 8;

constexpr Index ceil_div(Index value, Index divisor) { return (value + divisor - 1) / divisor; }
constexpr Index round_up(Index value, Index multiple) { return ceil_div(value, multiple) * multiple; }

}  // namespace limbic
