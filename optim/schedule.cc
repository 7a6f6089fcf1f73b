#include "limbic/optim/schedule.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "limbic/kernels/error.h"

namespace limbic {

Schedule constant_schedule(double rate) {
  return [rate](Index /*step*/) { return rate; };
}

Schedule step_schedule(double rate, Index period, double factor) {
  if (period < 1) throw Error("step_schedule: the period must be at least 1, not {}", period);
  return [=](Index step) {
    const Index periods = step / period;
    return rate * std::pow(factor, periods);
  };
}

Schedule cosine_schedule(double rate, Index steps, double final_rate) {
  if (steps < 1) throw Error("cosine_schedule: there must be at least 1 step, not {}", steps);
  return [=](Index step) {
    const double angle = std::numbers::pi * std::min(step, steps) / steps;
    return final_rate + (rate - final_rate) * (1 + std::cos(angle)) / 2;
  };
}

Schedule with_warmup(Schedule schedule, Index steps) {
  return [schedule = std::move(schedule), steps](Index step) {
    return step < steps ? schedule(0) * (step + 1) / (steps + 1) : schedule(step - steps);
  };
}

}  // namespace limbic
