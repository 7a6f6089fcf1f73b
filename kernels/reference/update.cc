#include "limbic/kernels/update.h"

#include "limbic/kernels/reference/lanes.h"

namespace limbic::kernels {
namespace reference {
#include "limbic/kernels/update-inl.h"
}

void run(OnReference, const GradientNorm& norm) {
  double squares = 0;
  for (const UpdateSlot& slot : norm.slots) {
    for (Index i = 0; i < slot.count; ++i) squares += double{slot.gradient[i]} * slot.gradient[i];
  }
  reference::store_norm(norm, squares);
}

void run(OnReference, const AdamUpdate& adam) {
  const AdamFactors factors = reference::adam_factors(adam);
  for (const UpdateSlot& slot : adam.slots) {
    for (Index i = 0; i < slot.count; ++i) {
      double w = slot.weights[i];
      double m = slot.momentum[i];
      double v = slot.variance[i];
      reference::adam_update(factors, slot.gradient[i], w, m, v);
      slot.weights[i] = w;
      slot.momentum[i] = m;
      slot.variance[i] = v;
    }
  }
}

void run(OnReference, const SgdUpdate& sgd) {
  const SgdFactors factors = reference::sgd_factors(sgd);
  for (const UpdateSlot& slot : sgd.slots) {
    for (Index i = 0; i < slot.count; ++i) {
      double w = slot.weights[i];
      double m = slot.momentum != nullptr ? slot.momentum[i] : 0;
      reference::sgd_update(factors, slot.gradient[i], w, m);
      slot.weights[i] = w;
      if (slot.momentum != nullptr) slot.momentum[i] = m;
    }
  }
}

}  // namespace limbic::kernels
