#include "limbic/kernels/batch_norm.h"

#include <algorithm>
#include <numeric>

#include "limbic/kernels/cpu/scratch.h"
#include "limbic/kernels/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "limbic/kernels/cpu/batch_norm.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

// Either way there are two passes over memory: one sums each channel up, and one applies a line to each value.

HWY_BEFORE_NAMESPACE();
namespace limbic::kernels::HWY_NAMESPACE {
namespace {
#include "limbic/kernels/cpu/lanes-inl.h"

/// The values as runs of several rows, so that few or odd channels still fill whole vectors.
struct Runs {
  Index channels, count;
  Index length = channels < 128 ? round_up(128, std::lcm(channels, lane_count)) : channels;

  Index number() const { return ceil_div(count, length); }

  /// Calls body(position in the values, position in the run, n) on each vector of a run. The last may be short.
  template <class Body>
  HWY_INLINE void for_each_vector_of(Index run, const Body& body) const {
    const Index first = run * length;
    for_each_vector(std::min(length, count - first),
                    [=](Index i, Index n) LIMBIC_INLINE_LAMBDA { body(first + i, i, n); });
  }

  /// A value for each channel, repeated along a run.
  template <class Value>
  void spread(float* run, const Value& value) const {
    for (Index c = 0; c < channels; ++c) run[c] = value(c);
    for (Index i = channels; i < length; ++i) run[i] = run[i - channels];
  }
};

/// sums[c] = the sum of a over channel c, and sums[channels + c] that of a (x - center). a is dy or, if that is null,
/// x - center. A few runs at a time are summed in float32, and those sums in float64.
void sum_channels(const Runs& runs, const float* x, const float* center, const float* dy, double* sums) {
  constexpr Index piece = 32;
  const Index length = runs.length;
  const Index parts = std::clamp<Index>(runs.count / elements_per_thread, 1, thread_count());
  const Scratch<double> totals(parts * 2 * length);
  parallel_parts(parts, [&](Index part) HWY_ATTR {
    double* total = totals.data() + part * 2 * length;
    std::fill_n(total, 2 * length, 0.0);
    const Scratch partial(2 * length);
    float* sum = partial.data();
    float* products = sum + length;
    const Index end = runs.number() * (part + 1) / parts;
    for (Index first = runs.number() * part / parts; first < end; first += piece) {
      std::fill_n(sum, 2 * length, 0.0F);
      for (Index run = first; run < std::min(first + piece, end); ++run) {
        runs.for_each_vector_of(run, [=](Index at, Index i, Index n) LIMBIC_INLINE_LAMBDA {
          const Lanes centered = load(x + at, n) - load(center + i, n);
          const Lanes a = dy != nullptr ? load(dy + at, n) : centered;
          store(load(sum + i, n) + a, sum + i, n);
          store(hn::MulAdd(a, centered, load(products + i, n)), products + i, n);
        });
      }
      for (Index i = 0; i < 2 * length; ++i) total[i] += sum[i];
    }
  });
  std::fill_n(sums, 2 * runs.channels, 0.0);
  for (Index i = 0; i < parts * 2 * length; i += runs.channels) {
    double* to = sums + i / length % 2 * runs.channels;
    for (Index c = 0; c < runs.channels; ++c) to[c] += totals[i + c];
  }
}

/// Calls body(position in the values, position in the run, n) on every vector.
template <class Body>
void for_each_value_vector(const Runs& runs, const Body& body) {
  parallel_for(runs.number(), grain_for(runs.length), [&](Index begin, Index end) HWY_ATTR {
    for (Index run = begin; run < end; ++run) runs.for_each_vector_of(run, body);
  });
}

/// Squares of large values would cancel in the variance, so they are taken round the mean of some rows.
void use_batch_statistics(const BatchNorm& k, const Runs& runs, float* center) {
  const Index samples = std::min<Index>(k.rows, 32);
  const Scratch<double> sums(2 * k.channels);
  std::fill_n(sums.data(), k.channels, 0.0);
  for (Index n = 0; n < samples; ++n) {
    const float* row = k.x + n * (k.rows - 1) / (samples - 1) * k.channels;
    for (Index c = 0; c < k.channels; ++c) sums[c] += row[c];
  }
  runs.spread(center, [&](Index c) { return sums[c] / samples; });
  sum_channels(runs, k.x, center, nullptr, sums.data());
  for (Index c = 0; c < k.channels; ++c) {
    const double offset = sums[c] / k.rows;
    k.use(c, center[c] + offset, std::max(sums[k.channels + c] / k.rows - offset * offset, 0.0));
  }
}

/// y = slope (x - center) + intercept
void normalize(const BatchNorm& k) {
  const Runs runs{k.channels, k.rows * k.channels};
  const Scratch factors(3 * runs.length);
  float* center = factors.data();
  float* slope = center + runs.length;
  float* intercept = slope + runs.length;
  if (k.training) {
    use_batch_statistics(k, runs, center);
  } else {
    for (Index c = 0; c < k.channels; ++c) k.use(c, k.running_mean[c], k.running_variance[c]);
  }
  runs.spread(center, [&](Index c) { return k.statistics[c].center; });
  runs.spread(slope, [&](Index c) { return k.weight[c] * k.statistics[c].scale; });
  runs.spread(intercept, [&](Index c) { return k.bias[c] - slope[c] * k.statistics[c].offset; });
  for_each_value_vector(runs, [=, x = k.x, y = k.y](Index at, Index i, Index n) LIMBIC_INLINE_LAMBDA {
    store(hn::MulAdd(load(slope + i, n), load(x + at, n) - load(center + i, n), load(intercept + i, n)), y + at, n);
  });
}

/// dx = gain dy + slope (x - center) + intercept
void normalize_gradient(const BatchNormGradient& k) {
  const Runs runs{k.channels, k.rows * k.channels};
  const Scratch factors(4 * runs.length);
  float* center = factors.data();
  float* gain = center + runs.length;
  float* slope = gain + runs.length;
  float* intercept = slope + runs.length;
  runs.spread(center, [&](Index c) { return k.statistics[c].center; });
  const Scratch<double> sums(2 * k.channels);
  sum_channels(runs, k.x, center, k.dy, sums.data());
  for (Index c = 0; c < k.channels; ++c) {
    k.dbias[c] = sums[c];
    k.dweight[c] = (sums[k.channels + c] - sums[c] * k.statistics[c].offset) * k.statistics[c].scale;
  }
  if (k.dx == nullptr) return;

  const double share = k.training ? 1.0 / k.rows : 0;
  runs.spread(gain, [&](Index c) { return k.weight[c] * k.statistics[c].scale; });
  runs.spread(slope, [&](Index c) { return -share * gain[c] * k.dweight[c] * k.statistics[c].scale; });
  runs.spread(intercept, [&](Index c) { return -share * gain[c] * k.dbias[c] - slope[c] * k.statistics[c].offset; });
  for_each_value_vector(runs, [=, x = k.x, dy = k.dy, dx = k.dx](Index at, Index i, Index n) LIMBIC_INLINE_LAMBDA {
    const Lanes line = hn::MulAdd(load(slope + i, n), load(x + at, n) - load(center + i, n), load(intercept + i, n));
    store(hn::MulAdd(load(gain + i, n), load(dy + at, n), line), dx + at, n);
  });
}

}  // namespace
}  // namespace limbic::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace limbic::kernels {

HWY_EXPORT(normalize);
void run(OnCpu, const BatchNorm& norm) { HWY_DYNAMIC_DISPATCH(normalize)(norm); }

HWY_EXPORT(normalize_gradient);
void run(OnCpu, const BatchNormGradient& norm) { HWY_DYNAMIC_DISPATCH(normalize_gradient)(norm); }

}  // namespace limbic::kernels
#endif
