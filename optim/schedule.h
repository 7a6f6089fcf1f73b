#pragma once

#include <functional>

#include "limbic/kernels/index.h"

namespace limbic {

/// The learning rate at each step, counted from 0: optimizer.set_learning_rate(schedule(step)).
using Schedule = std::function<double(Index step)>;

Schedule constant_schedule(double rate);

/// The rate is multiplied by `factor` after every `period` steps.
Schedule step_schedule(double rate, Index period, double factor = 0.1);

/// Half a cosine from `rate` down to `final_rate`, which is reached after `steps` and then kept.
Schedule cosine_schedule(double rate, Index steps, double final_rate = 0);

/// A linear rise over `steps` to the start of `schedule`, which then follows.
Schedule with_warmup(Schedule schedule, Index steps);

}  // namespace limbic
