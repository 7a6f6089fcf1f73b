#pragma once

#include <span>

#include "limbic/kernels/index.h"
#include "limbic/kernels/launch.h"

// An optimiser's step over all parameters at once. kernels/update-inl.h has the equations. The learning rate and the
// step count are read from the device, so that a recorded step can be replayed while they change.

namespace limbic::kernels {

/// One parameter and its optimiser state, each [count].
struct UpdateSlot {
  Index count;
  float* weights;
  const float* gradient;
  float* momentum;  ///< null in SGD without momentum
  float* variance;  ///< Adam only
};

/// norm = the Euclidean norm of all the gradients together;  scale = min(1, limit / norm)
struct GradientNorm {
  std::span<const UpdateSlot> slots;
  float limit;
  float* norm;   ///< [1]
  float* scale;  ///< [1]
};
void run(OnReference, const GradientNorm& norm);
void run(OnCpu, const GradientNorm& norm);
void run(OnCuda, const GradientNorm& norm);
Work work_of(const GradientNorm& norm);

/// The numbers in one Adam step that are the same for every weight.
struct AdamFactors {
  float beta1, one_minus_beta1, beta2, one_minus_beta2;
  float step_size;  ///< learning rate x sqrt(1 - beta2^t) / (1 - beta1^t)
  float epsilon;    ///< epsilon x sqrt(1 - beta2^t)
  float penalty;
  float shrink;  ///< 1 - learning rate x decay
  float gradient_scale;
};

struct AdamUpdate {
  std::span<const UpdateSlot> slots;
  const float* learning_rate;  ///< [1]
  const std::int32_t* step;    ///< [1]: t, 1 in the first step
  double beta1, beta2, epsilon;
  double penalty;               ///< Adam's weight decay, which is added to the gradient
  double decay;                 ///< AdamW's, which shrinks the weights directly
  const float* gradient_scale;  ///< [1]: multiplies every gradient first; or null
};
void run(OnReference, const AdamUpdate& adam);
void run(OnCpu, const AdamUpdate& adam);
void run(OnCuda, const AdamUpdate& adam);
Work work_of(const AdamUpdate& adam);

struct SgdFactors {
  float rate, momentum, penalty, gradient_scale;
  bool nesterov;
};

struct SgdUpdate {
  std::span<const UpdateSlot> slots;
  const float* learning_rate;  ///< [1]
  float momentum, penalty;
  bool nesterov;
  const float* gradient_scale;  ///< as in AdamUpdate
};
void run(OnReference, const SgdUpdate& sgd);
void run(OnCpu, const SgdUpdate& sgd);
void run(OnCuda, const SgdUpdate& sgd);
Work work_of(const SgdUpdate& sgd);

}  // namespace limbic::kernels
