#include "limbic/kernels/parallel.h"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

#include "limbic/kernels/error.h"

namespace limbic {
namespace {

std::atomic<int> chosen_threads = 0;

/// Arithmetic on denormals is many times slower, and Adam's moments decay into them.
class FlushDenormals {
 public:
  FlushDenormals() { write(saved_ | flush_bits); }
  ~FlushDenormals() { write(saved_); }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
#if defined(__x86_64__)
  static constexpr std::uint64_t flush_bits = 0x8040;  // MXCSR: flush to zero, denormals are zero
  static std::uint64_t read() { return _mm_getcsr(); }
  static void write(std::uint64_t bits) { _mm_setcsr(static_cast<unsigned>(bits)); }
#elif defined(__aarch64__)
  static constexpr std::uint64_t flush_bits = 1 << 24;  // FPCR.FZ
  static std::uint64_t read() {
    std::uint64_t bits = 0;
    asm volatile("mrs %0, fpcr" : "=r"(bits));
    return bits;
  }
  static void write(std::uint64_t bits) { asm volatile("msr fpcr, %0" : : "r"(bits)); }
#else
  static constexpr std::uint64_t flush_bits = 0;
  static std::uint64_t read() { return 0; }
  static void write(std::uint64_t /*bits*/) {}
#endif
  std::uint64_t saved_ = read();
};

/// Carries an exception out of a parallel region. The lowest position wins, so that timing does not pick the error.
class FirstFailure {
 public:
  void attempt(Index position, FunctionRef<void()> work) {
    try {
      work();
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!failed_ || position < position_) {
        exception_ = std::current_exception();
        position_ = position;
      }
      failed_ = true;
    }
  }
  bool failed() const { return failed_; }
  void rethrow() const {
    if (failed_) std::rethrow_exception(exception_);
  }

 private:
  std::mutex mutex_;
  std::atomic<bool> failed_ = false;
  std::exception_ptr exception_;
  Index position_ = 0;
};

}  // namespace

int thread_count() {
  if (omp_in_parallel() != 0) return 1;
  const int chosen = chosen_threads;
  return chosen > 0 ? chosen : omp_get_max_threads();
}

void set_thread_count(int threads) {
  constexpr int limit = 1024;
  if (threads < 1 || threads > limit) throw UsageError("threads must be 1 to {}, not {}", limit, threads);
  chosen_threads = threads;
}

void parallel_for(Index count, Index grain, FunctionRef<void(Index, Index)> body) {
  if (count <= 0) return;
  const int threads = thread_count();
  const Index ranges = std::clamp<Index>(count / std::max<Index>(grain, 1), 1, threads);
  if (ranges == 1) {
    const FlushDenormals flush;
    body(0, count);
    return;
  }
  FirstFailure failure;
  // The team keeps one size, because OpenMP ends the threads that a smaller team leaves out.
#pragma omp parallel for schedule(static, 1) num_threads(threads)
  for (Index range = 0; range < ranges; ++range) {
    const FlushDenormals flush;
    failure.attempt(range, [&] { body(count * range / ranges, count * (range + 1) / ranges); });
  }
  failure.rethrow();
}

void parallel_jobs(Index count, FunctionRef<void(Index)> body) {
  std::atomic<Index> next = 0;
  FirstFailure failure;
  parallel_for(count, 1, [&](Index /*begin*/, Index /*end*/) {
    while (!failure.failed()) {
      const Index job = next++;
      if (job >= count) break;
      failure.attempt(job, [&] { body(job); });
    }
  });
  failure.rethrow();
}

}  // namespace limbic
