#pragma once

#include <limits>
#include <string>
#include <vector>

#include "limbic/kernels/index.h"

namespace limbic {

/// A stretch of a recording in seconds, on the clock that its sound and picture share. That clock starts with the
/// earlier of the two.
struct TimeSpan {
  double start = 0;
  double end = std::numeric_limits<double>::infinity();
};

/// What was odd about a file that could still be used. Each reads well after "FILE: ".
using Warnings = std::vector<std::string>;

/// How a clip is cut into windows: window w starts at w * hop, and only whole windows count. A clip that is shorter
/// than one window gives one, so an infinite length means "the whole clip".
struct Windowing {
  double length = 2;  ///< seconds
  double hop = 0.2;   ///< seconds
};

}  // namespace limbic
