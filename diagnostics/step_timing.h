#pragma once

#include <string>
#include <vector>

#include "limbic/kernels/profile.h"
#include "limbic/models/configure.h"

namespace limbic {

struct StepOptions {
  Index batch = 32;
  Index frames = 50;   ///< of a video window, or steps of a sequence
  Index size = 48;     ///< side of a face crop
  double seconds = 2;  ///< how long to go on timing
  Device device = Device::cpu;
  std::vector<Assignment> settings;
  bool profile = false;
};

struct StepTiming {
  double ms_per_step = 0;  ///< the median
  Index parameters = 0;
  Index steps = 0;  ///< that were timed
  Profile profile;  ///< of those steps together, if asked for
};

/// Times the TrainingStep that training runs, on a few batches of random windows with 6 classes, after a warm-up.
/// `name` is a model, or "gru" or "lstm": one layer of 128 units on 128 inputs, with a Linear on its last state.
StepTiming time_training_step(const std::string& name, const StepOptions& options = {});

}  // namespace limbic
