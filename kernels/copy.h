#pragma once

#include <limits>

#include "limbic/kernels/dtype.h"
#include "limbic/kernels/launch.h"
#include "limbic/kernels/loop_nest.h"

namespace limbic::kernels {

/// Conversion between element types. To an integer it drops the fraction, saturates, and turns NaN into 0.
template <class To, class From>
constexpr To convert(From value) {
  if constexpr (std::is_floating_point_v<To> || std::is_same_v<To, From>) {
    return static_cast<To>(value);
  } else {
    constexpr To low = std::numeric_limits<To>::min();
    constexpr To high = std::numeric_limits<To>::max();
    const auto exact = static_cast<double>(value);
    if (exact > low) return exact < high ? static_cast<To>(value) : high;
    return exact <= low ? low : 0;
  }
}

/// to = convert(from), between any two strided views.
struct Copy {
  LoopNest loops;  ///< operands: to, from
  void* to;
  DType to_type;
  const void* from;
  DType from_type;
};
void run(OnReference, const Copy& copy);
void run(OnCpu, const Copy& copy);
void run(OnCuda, const Copy& copy);
Work work_of(const Copy& copy);

/// to[i] = value
struct Fill {
  void* to;  ///< [count]
  DType type;
  Index count;
  double value;
};
void run(OnReference, const Fill& fill);
void run(OnCpu, const Fill& fill);
void run(OnCuda, const Fill& fill);
Work work_of(const Fill& fill);

/// Adds 1 to a counter on the device. Counters live there so that a recorded step can be replayed.
struct Increment {
  std::int32_t* counter;
};
inline void run(OnHost, const Increment& increment) { ++*increment.counter; }
void run(OnCuda, const Increment& increment);
Work work_of(const Increment& increment);

}  // namespace limbic::kernels
