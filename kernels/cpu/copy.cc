#include "limbic/kernels/copy.h"

#include <algorithm>

#include "limbic/kernels/parallel.h"

// These loops are bound by memory, and the compiler's own vectors keep up with it.

namespace limbic::kernels {
namespace {

template <class To, class From>
void copy_range(const LoopNest& loops, To* to, const From* from, Index begin, Index end) {
  const Index to_step = loops.inner_strides()[0];
  const Index from_step = loops.inner_strides()[1];
  for (Index first = begin, length = 0; first < end; first += length) {
    length = loops.run_length(first, end);
    const LoopNest::Offsets at = loops.offsets(first);
    if (to_step == 1 && from_step == 1) {
      std::transform(from + at[1], from + at[1] + length, to + at[0], [](From value) { return convert<To>(value); });
    } else {
      for (Index i = 0; i < length; ++i) to[at[0] + i * to_step] = convert<To>(from[at[1] + i * from_step]);
    }
  }
}

}  // namespace

void run(OnCpu, const Copy& copy) {
  parallel_for(copy.loops.count, elements_per_thread, [&](Index begin, Index end) {
    with_element_type(copy.to_type, [&]<class To>(To) {
      with_element_type(copy.from_type, [&]<class From>(From) {
        copy_range(copy.loops, static_cast<To*>(copy.to), static_cast<const From*>(copy.from), begin, end);
      });
    });
  });
}

void run(OnCpu, const Fill& fill) {
  parallel_for(fill.count, elements_per_thread, [&](Index begin, Index end) {
    with_element_type(fill.type, [&]<class T>(T) {
      std::fill(static_cast<T*>(fill.to) + begin, static_cast<T*>(fill.to) + end, convert<T>(fill.value));
    });
  });
}

}  // namespace limbic::kernels
