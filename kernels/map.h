#pragma once

#include "limbic/kernels/launch.h"
#include "limbic/kernels/loop_nest.h"

namespace limbic::kernels {

/// The element-wise functions. kernels/functions-inl.h has the equation of each, once for all devices.
enum class Function {
  add,
  subtract,
  multiply,
  divide,
  maximum,
  minimum,
  power,
  greater,
  equal,
  where,
  abs,
  abs_gradient,
  exp,
  log,
  sqrt,
  relu,
  relu_gradient,
  leaky_relu,
  leaky_relu_gradient,
  elu,
  elu_gradient,
  sigmoid,
  sigmoid_gradient,
  silu,
  silu_gradient,
  tanh,
  tanh_gradient,
};

/// y[i] = function(inputs[0][i], inputs[1][i], inputs[2][i])
struct Map {
  Function function;
  LoopNest loops;                                           ///< operands: the inputs
  std::array<const float*, LoopNest::max_operands> inputs;  ///< null beyond those that the function takes
  float* y;                                                 ///< [loops.count]; may be a contiguous input
};
void run(OnReference, const Map& map);
void run(OnCpu, const Map& map);
void run(OnCuda, const Map& map);
Work work_of(const Map& map);

}  // namespace limbic::kernels
