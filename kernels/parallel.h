#pragma once

#include "limbic/kernels/function_ref.h"
#include "limbic/kernels/index.h"

namespace limbic {

/// The least work for which waking another thread pays: in values streamed, and in multiply-adds.
inline constexpr Index elements_per_thread = 1 << 14;
inline constexpr Index products_per_thread = 1 << 18;

/// The grain of a loop whose items each take `cost` of those units.
constexpr Index grain_for(Index cost, Index per_thread = elements_per_thread) {
  return cost > 0 ? ceil_div(per_thread, cost) : per_thread;
}

/// The threads that a parallel loop started here would use: 1 inside another parallel loop.
int thread_count();

/// Sets the threads of all later loops. The default is OpenMP's: one per available core, or OMP_NUM_THREADS.
void set_thread_count(int threads);

/// Splits [0, count) into one even range per thread, each of at least `grain` items, and calls body(begin, end) on
/// each. Denormals are flushed to zero meanwhile. If bodies throw, the exception of the lowest range is rethrown.
void parallel_for(Index count, Index grain, FunctionRef<void(Index begin, Index end)> body);

/// Calls body(part) for each part in [0, parts), part n on thread n: for work that each thread sums up on its own.
inline void parallel_parts(Index parts, FunctionRef<void(Index part)> body) {
  parallel_for(parts, 1, [&](Index begin, Index end) {
    for (Index part = begin; part < end; ++part) body(part);
  });
}

/// Calls body(i) for each i in [0, count), for jobs of uneven length such as files: a free thread takes the next one.
/// After an exception no new job starts. A lone job keeps all threads for its own loops.
void parallel_jobs(Index count, FunctionRef<void(Index job)> body);

}  // namespace limbic
