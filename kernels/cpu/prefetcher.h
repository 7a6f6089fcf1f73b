#pragma once

#include <algorithm>
#include <array>

#include "limbic/kernels/index.h"

namespace limbic::kernels {

/// Brings the next chunk's memory into the L2 cache a little at a time, while this chunk is computed. Without it a
/// kernel takes turns at waiting for memory and leaving memory idle.
class Prefetcher {
 public:
  /// Up to four arrays; a null one is ignored.
  template <class T>
  Prefetcher& add(const T* array, Index first, Index count) {
    if (array == nullptr || count <= 0) return *this;
    const auto* begin = reinterpret_cast<const char*>(array + first);
    ranges_[count_++] = {begin, begin + count * sizeof(T)};
    lines_ += ceil_div(count * sizeof(T), line);
    return *this;
  }

  /// Shares the memory out over this many calls of step().
  void spread_over(Index steps) { lines_per_step_ = ceil_div(lines_, std::max<Index>(steps, 1)); }

  void step() {
    if (count_ == 0) return;
    Range& range = ranges_[count_ - 1];
    const Index bytes = std::min<Index>(lines_per_step_ * line, range.end - range.next);
    for (Index at = 0; at < bytes; at += line) __builtin_prefetch(range.next + at, 0, 2);
    range.next += bytes;
    if (range.next == range.end) --count_;
  }

 private:
  static constexpr Index line = 64;
  struct Range {
    const char* next;
    const char* end;
  };
  std::array<Range, 4> ranges_{};
  int count_ = 0;
  Index lines_ = 0;
  Index lines_per_step_ = 0;
};

}  // namespace limbic::kernels
