#pragma once

#include <functional>
#include <optional>
#include <string>

#include "limbic/kernels/launch.h"

namespace limbic::bench {

/// One row of the benchmark, ready to run.
struct Trial {
  std::function<void()> run;
  std::function<void()> prepare = [] {};  ///< before each run, and not timed
  std::optional<kernels::Work> work;      ///< by default, that of the kernels that `run` launches
  std::string note;
};

/// `make` is called only if the filter lets the row through.
void add_trial(const std::string& name, std::function<Trial()> make);

/// Prints each row's time, rates and share of the ceiling. Returns how many there were.
std::size_t run_trials();

}  // namespace limbic::bench
