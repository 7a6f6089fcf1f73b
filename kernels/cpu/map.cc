#include "limbic/kernels/map.h"

#include <algorithm>
#include <limits>

#include "limbic/kernels/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "limbic/kernels/cpu/map.cc"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace limbic::kernels::HWY_NAMESPACE {
namespace {
#include "limbic/kernels/cpu/lanes-inl.h"
#include "limbic/kernels/cpu/math-inl.h"
#include "limbic/kernels/functions-inl.h"

constexpr Index block = 1024;

/// Presents a strided or broadcast operand as contiguous blocks, so that each function needs just one loop.
class BlockReader {
 public:
  BlockReader(const float* data, Index step) : data_(data), step_(step) {}

  const float* read(Index offset, Index count) {
    if (data_ == nullptr) return buffer_;  // an operand that the function ignores
    if (step_ == 1) return data_ + offset;
    if (offset == buffered_offset_ && count <= buffered_count_) return buffer_;
    if (step_ == 0) {
      std::fill_n(buffer_, count, data_[offset]);
    } else {
      for (Index i = 0; i < count; ++i) buffer_[i] = data_[offset + i * step_];
    }
    buffered_offset_ = offset;
    buffered_count_ = count;
    return buffer_;
  }

 private:
  const float* data_;
  Index step_;
  Index buffered_offset_ = 0;
  Index buffered_count_ = 0;
  HWY_ALIGN float buffer_[block];
};

void map_range(const Map& map, Index begin, Index end) {
  const LoopNest::Offsets& steps = map.loops.inner_strides();
  BlockReader readers[] = {{map.inputs[0], steps[0]}, {map.inputs[1], steps[1]}, {map.inputs[2], steps[2]}};
  for (Index first = begin, length = 0; first < end; first += length) {
    length = std::min(block, map.loops.run_length(first, end));
    const LoopNest::Offsets at = map.loops.offsets(first);
    const float* a = readers[0].read(at[0], length);
    const float* b = readers[1].read(at[1], length);
    const float* c = readers[2].read(at[2], length);
    float* y = map.y + first;
    with_function(map.function, [=](const auto& function) HWY_ATTR {
      for_each_vector(length, [=](Index i, Index n) HWY_ATTR {
        store(function(load(a + i, n), load(b + i, n), load(c + i, n)), y + i, n);
      });
    });
  }
}

void map_elements(const Map& map) {
  parallel_for(map.loops.count, elements_per_thread, [&](Index begin, Index end) { map_range(map, begin, end); });
}

}  // namespace
}  // namespace limbic::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace limbic::kernels {

HWY_EXPORT(map_elements);
void run(OnCpu, const Map& map) { HWY_DYNAMIC_DISPATCH(map_elements)(map); }

}  // namespace limbic::kernels
#endif
