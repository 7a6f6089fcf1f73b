#include "limbic/kernels/reduce.h"

#include <algorithm>
#include <limits>

#include "limbic/kernels/cpu/scratch.h"
#include "limbic/kernels/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "limbic/kernels/cpu/reduce.cc"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace limbic::kernels::HWY_NAMESPACE {
namespace {
#include "limbic/kernels/cpu/lanes-inl.h"
#include "limbic/kernels/cpu/math-inl.h"

/// y[0..inner) = the rows of x [length, inner], combined.
template <class Combine>
void combine_rows(const float* x, Index length, Index inner, float* y, const Combine& combine) {
  std::copy_n(x, inner, y);
  for (Index row = 1; row < length; ++row) {
    for_each_vector(inner, [&](Index i, Index n)
                               HWY_ATTR { store(combine(load(y + i, n), load(x + row * inner + i, n)), y + i, n); });
  }
}

/// All of x [length], combined: first as rows one vector wide, then that vector's lanes and the leftover values.
template <class Combine>
float combine_values(const float* x, Index length, const Combine& combine) {
  const Index rows = length / lane_count;
  float lanes[lane_count];
  Lanes result = splat(x[0]);
  if (rows > 0) {
    result = load(x);
    for (Index row = 1; row < rows; ++row) result = combine(result, load(x + row * lane_count));
    store(result, lanes);
    for (Index i = 1; i < lane_count; ++i) result = combine(result, splat(lanes[i]));
  }
  for (Index i = std::max<Index>(rows * lane_count, 1); i < length; ++i) result = combine(result, splat(x[i]));
  return hn::GetLane(result);
}

/// A long axis is cut into pieces whose results are reduced in turn. That gives the threads work, keeps a sum's
/// rounding error near that of one piece, and makes the result the same for any number of threads.
template <class Combine>
void reduce_in_pieces(const Reduce& reduce, const Combine& combine) {
  const Index piece = reduce.inner == 1 ? 64 * lane_count : 64;
  const Index pieces = ceil_div(reduce.length, piece);
  const Scratch partial(pieces > 1 ? reduce.outer * pieces * reduce.inner : 0);
  float* results = pieces > 1 ? partial.data() : reduce.y;
  const Index grain = grain_for(std::min(piece, reduce.length) * reduce.inner);
  parallel_for(reduce.outer * pieces, grain, [&](Index begin, Index end) HWY_ATTR {
    for (Index job = begin; job < end; ++job) {
      const Index first = job % pieces * piece;
      const Index length = std::min(piece, reduce.length - first);
      const float* x = reduce.x + (job / pieces * reduce.length + first) * reduce.inner;
      if (reduce.inner == 1) {
        results[job] = combine_values(x, length, combine);
      } else {
        combine_rows(x, length, reduce.inner, results + job * reduce.inner, combine);
      }
    }
  });
  if (pieces > 1) reduce_in_pieces({reduce.reduction, reduce.outer, pieces, reduce.inner, results, reduce.y}, combine);
}

void reduce_axis(const Reduce& reduce) {
  switch (reduce.reduction) {
    case Reduction::sum: return reduce_in_pieces(reduce, [](Lanes a, Lanes b) HWY_ATTR { return a + b; });
    case Reduction::max: return reduce_in_pieces(reduce, [](Lanes a, Lanes b) HWY_ATTR { return maximum(a, b); });
    case Reduction::min: return reduce_in_pieces(reduce, [](Lanes a, Lanes b) HWY_ATTR { return minimum(a, b); });
  }
}

}  // namespace
}  // namespace limbic::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace limbic::kernels {

HWY_EXPORT(reduce_axis);
void run(OnCpu, const Reduce& reduce) { HWY_DYNAMIC_DISPATCH(reduce_axis)(reduce); }

}  // namespace limbic::kernels
#endif
