#pragma once

#include <functional>
#include <string>

#include "limbic/kernels/index.h"

namespace limbic {

/// Where long jobs say how far they are, and what was odd on the way. The library never prints; a Progress with no
/// callbacks is silent. A job makes one call at a time, though not always from the same thread.
struct Progress {
  /// A task starts with done = 0 and ends with done = total.
  struct Step {
    std::string task;  ///< "features", "training"
    Index done = 0;
    Index total = 0;
    std::string detail;  ///< "epoch 3, loss 0.82"
  };

  std::function<void(const Step&)> on_step;
  std::function<void(const std::string&)> on_warning;

  void step(const Step& step) const {
    if (on_step) on_step(step);
  }
  void warn(const std::string& message) const {
    if (on_warning) on_warning(message);
  }
};

}  // namespace limbic
