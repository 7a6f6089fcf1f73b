#include "limbic/kernels/update.h"

#include <algorithm>
#include <limits>

#include "limbic/kernels/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "limbic/kernels/cpu/update.cc"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace limbic::kernels::HWY_NAMESPACE {
namespace {
#include "limbic/kernels/cpu/lanes-inl.h"
#include "limbic/kernels/cpu/math-inl.h"
#include "limbic/kernels/update-inl.h"

/// Calls update(slot, i, n) on every vector of every slot, in one parallel loop. Each thread takes the same share of
/// every parameter: the rows that it has just made the gradient of, and so has in its cache.
template <class Update>
void for_each_weight_vector(std::span<const UpdateSlot> slots, const Update& update) {
  Index total = 0;
  for (const UpdateSlot& slot : slots) total += slot.count;
  const Index parts = std::clamp<Index>(total / elements_per_thread, 1, thread_count());
  parallel_parts(parts, [&](Index part) HWY_ATTR {
    const Update local_update = update;  // copies that the stores below cannot alias, so they stay in registers
    for (const UpdateSlot slot : slots) {
      const Index share = round_up(ceil_div(slot.count, parts), 16);  // whole cache lines
      const Index first = part * share;
      for_each_vector(std::min(share, slot.count - first),
                      [&](Index i, Index n) LIMBIC_INLINE_LAMBDA { local_update(slot, first + i, n); });
    }
  });
}

void adam(const AdamUpdate& update) {
  const AdamFactors factors = update.factors();
  for_each_weight_vector(update.slots, [factors](const UpdateSlot& slot, Index i, Index n) LIMBIC_INLINE_LAMBDA {
    Lanes w = load(slot.weights + i, n);
    Lanes m = load(slot.momentum + i, n);
    Lanes v = load(slot.variance + i, n);
    adam_update(factors, load(slot.gradient + i, n), w, m, v);
    store(w, slot.weights + i, n);
    store(m, slot.momentum + i, n);
    store(v, slot.variance + i, n);
  });
}

void sgd(const SgdUpdate& update) {
  const float rate = *update.learning_rate;
  for_each_weight_vector(update.slots, [update, rate](const UpdateSlot& slot, Index i, Index n) LIMBIC_INLINE_LAMBDA {
    Lanes w = load(slot.weights + i, n);
    Lanes m = slot.momentum != nullptr ? load(slot.momentum + i, n) : splat(0);
    sgd_update(update, rate, load(slot.gradient + i, n), w, m);
    store(w, slot.weights + i, n);
    if (slot.momentum != nullptr) store(m, slot.momentum + i, n);
  });
}

}  // namespace
}  // namespace limbic::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace limbic::kernels {

HWY_EXPORT(adam);
void run(OnCpu, const AdamUpdate& kernel) { HWY_DYNAMIC_DISPATCH(adam)(kernel); }

HWY_EXPORT(sgd);
void run(OnCpu, const SgdUpdate& kernel) { HWY_DYNAMIC_DISPATCH(sgd)(kernel); }

}  // namespace limbic::kernels
#endif
