#pragma once

#include <cmath>

// The reference computes the shared equations in float64, one value at a time, with the C library's functions.

#define LIMBIC_LANES

namespace limbic::kernels::reference {

using Lanes = double;
using std::abs, std::exp, std::expm1, std::floor, std::log, std::sqrt, std::tanh;

inline Lanes splat(double value) { return value; }
inline Lanes select(bool condition, Lanes yes, Lanes no) { return condition ? yes : no; }
inline bool is_nan(Lanes x) { return std::isnan(x); }

#include "limbic/kernels/activations-inl.h"

}  // namespace limbic::kernels::reference
