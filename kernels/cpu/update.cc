#include "limbic/kernels/update.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "limbic/kernels/cpu/scratch.h"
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

Index part_count(std::span<const UpdateSlot> slots) {
  Index total = 0;
  for (const UpdateSlot& slot : slots) total += slot.count;
  return std::clamp<Index>(total / elements_per_thread, 1, thread_count());
}

/// Each thread takes the same share of every parameter: the rows that it has just made the gradient of, and so has in
/// its cache.
struct Share {
  Share(const UpdateSlot& slot, Index part, Index parts) {
    const Index most = round_up(ceil_div(slot.count, parts), 16);  // whole cache lines
    first = part * most;
    count = std::min(most, slot.count - first);
  }
  Index first, count;
};

/// Calls update(slot, i, n) on every vector of every slot, in one parallel loop.
template <class Update>
void for_each_weight_vector(std::span<const UpdateSlot> slots, const Update& update) {
  const Index parts = part_count(slots);
  parallel_parts(parts, [&](Index part) HWY_ATTR {
    const Update local_update = update;  // copies that the stores below cannot alias, so they stay in registers
    for (const UpdateSlot slot : slots) {
      const Share share(slot, part, parts);
      for_each_vector(share.count,
                      [&](Index i, Index n) LIMBIC_INLINE_LAMBDA { local_update(slot, share.first + i, n); });
    }
  });
}

double sum_of_squares(const float* x, Index count) {
  constexpr Index run = 1024;  // short enough for float32 sums
  double total = 0;
  for (Index first = 0; first < count; first += run) {
    Lanes sums = splat(0);
    for_each_vector(std::min(run, count - first), [&](Index i, Index n) LIMBIC_INLINE_LAMBDA {
      const Lanes values = load(x + first + i, n);
      sums = hn::MulAdd(values, values, sums);
    });
    total += sum_of_lanes(sums);
  }
  return total;
}

void gradient_norm(const GradientNorm& norm) {
  const Index parts = part_count(norm.slots);
  const Scratch<double> sums(parts);
  parallel_parts(parts, [&](Index part) HWY_ATTR {
    sums[part] = 0;
    for (const UpdateSlot& slot : norm.slots) {
      const Share share(slot, part, parts);
      if (share.count > 0) sums[part] += sum_of_squares(slot.gradient + share.first, share.count);
    }
  });
  store_norm(norm, std::accumulate(sums.data(), sums.data() + parts, 0.0));
}

void adam_step(const AdamUpdate& update) {
  const AdamFactors factors = adam_factors(update);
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

void sgd_step(const SgdUpdate& update) {
  const SgdFactors factors = sgd_factors(update);
  for_each_weight_vector(update.slots, [factors](const UpdateSlot& slot, Index i, Index n) LIMBIC_INLINE_LAMBDA {
    Lanes w = load(slot.weights + i, n);
    Lanes m = slot.momentum != nullptr ? load(slot.momentum + i, n) : splat(0);
    sgd_update(factors, load(slot.gradient + i, n), w, m);
    store(w, slot.weights + i, n);
    if (slot.momentum != nullptr) store(m, slot.momentum + i, n);
  });
}

}  // namespace
}  // namespace limbic::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace limbic::kernels {

HWY_EXPORT(gradient_norm);
void run(OnCpu, const GradientNorm& norm) { HWY_DYNAMIC_DISPATCH(gradient_norm)(norm); }

HWY_EXPORT(adam_step);
void run(OnCpu, const AdamUpdate& adam) { HWY_DYNAMIC_DISPATCH(adam_step)(adam); }

HWY_EXPORT(sgd_step);
void run(OnCpu, const SgdUpdate& sgd) { HWY_DYNAMIC_DISPATCH(sgd_step)(sgd); }

}  // namespace limbic::kernels
#endif
