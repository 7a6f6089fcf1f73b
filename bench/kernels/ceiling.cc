#include "bench/kernels/ceiling.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bench/kernels/ceiling.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <map>

#include "limbic/kernels/parallel.h"
#include "limbic/tensor/tensor.h"

HWY_BEFORE_NAMESPACE();
namespace limbic::HWY_NAMESPACE {
#include "limbic/kernels/cpu/lanes-inl.h"

/// Independent sums: enough to hide the latency of each operation, and few enough to stay in registers.
constexpr Index chains = HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE4 ? 12 : 16;

// Each loop returns how much it did, in flops or bytes, and leaves a result so that the compiler keeps it.

Index multiply_add(float* values, Index rounds) {
  Lanes sums[chains];
  for (Index n = 0; n < chains; ++n) sums[n] = splat(values[n]);
  const Lanes half = splat(0.5F);
  for (Index round = 0; round < rounds; ++round) {
#pragma GCC unroll 16
    for (Lanes& sum : sums) sum = hn::MulAdd(sum, half, half);
  }
  for (Index n = 0; n < chains; ++n) values[n] = sum_of_lanes(sums[n]);
  return 2 * lane_count * chains * rounds;
}

Index read_values(float* values, Index count) {
  Lanes sums[8] = {};
  for (Index i = 0; i < count; i += 8 * lane_count) {
    for (Index n = 0; n < 8; ++n) sums[n] = hn::Add(sums[n], load(values + i + n * lane_count));
  }
  for (Index n = 1; n < 8; ++n) sums[0] = hn::Add(sums[0], sums[n]);
  store(sums[0], values);
  return 4 * count;
}

HWY_INLINE void add_one(const float* from, float* to, Index count) {
#pragma GCC unroll 4
  for (Index i = 0; i < count; i += lane_count) store(hn::Add(load(from + i), splat(1)), to + i);
}

Index copy_values(float* values, Index count) {
  add_one(values, values + count / 2, count / 2);
  return 4 * count;
}

Index update_values(float* values, Index count) {
  add_one(values, values, count);
  return 8 * count;
}

}  // namespace limbic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace limbic {
HWY_EXPORT(multiply_add);
HWY_EXPORT(read_values);
HWY_EXPORT(copy_values);
HWY_EXPORT(update_values);

namespace {

using Loop = Index (*)(float* values, Index size);

/// The best of several tries. In each, every thread runs the loop `repeats` times on `floats` values of its own.
double best_rate(Loop loop, Index size, Index floats, Index repeats, int tries) {
  const Index threads = thread_count();
  const Tensor values = Tensor::zeros({threads, floats});
  double best = 0;
  for (int attempt = 0; attempt < tries; ++attempt) {
    Index done = 0;
    const auto start = std::chrono::steady_clock::now();
    parallel_parts(threads, [&](Index part) {
      Index own = 0;
      for (Index n = 0; n < repeats; ++n) own += loop(values.data() + part * floats, size);
      if (part == 0) done = threads * own;
    });
    best = std::max(best, done / std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

}  // namespace

double bench::peak_flops_per_second() {
  static const double peak = best_rate(HWY_DYNAMIC_DISPATCH(multiply_add), 1 << 22, 64, 1, 20);
  return peak;
}

double bench::peak_bytes_per_second(double working_set) {
  constexpr Index block = 256;  // floats, so that every loop's step divides it
  static std::map<std::size_t, double> peaks;
  const std::size_t bytes = std::bit_floor(static_cast<std::size_t>(std::clamp(working_set, 0x1p15, 0x1p30)));
  double& peak = peaks[bytes];
  if (peak > 0) return peak;
  const Index floats = block * ceil_div(static_cast<Index>(bytes / 4), block * thread_count());
  for (const Loop loop :
       {HWY_DYNAMIC_DISPATCH(read_values), HWY_DYNAMIC_DISPATCH(copy_values), HWY_DYNAMIC_DISPATCH(update_values)}) {
    peak = std::max(peak, best_rate(loop, floats, floats, ceil_div(1 << 25, floats), 5));
  }
  return peak;
}

}  // namespace limbic
#endif
