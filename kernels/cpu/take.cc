#include "limbic/kernels/take.h"

#include <algorithm>
#include <cstring>
#include <functional>

#include "limbic/kernels/error.h"
#include "limbic/kernels/parallel.h"

namespace limbic::kernels {

void run(OnHost, const Take& take) {
  parallel_for(take.count, grain_for(take.row_bytes / 4), [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const Index row = take.indices[i];
      if (row < 0 || row >= take.rows) throw Error("take: index {} is not one of the {} rows", row, take.rows);
      std::memcpy(static_cast<char*>(take.y) + i * take.row_bytes,
                  static_cast<const char*>(take.x) + row * take.row_bytes, take.row_bytes);
    }
  });
}

/// Each thread owns some rows of dx, so no two add to the same value.
void run(OnHost, const TakeGradient& take) {
  parallel_for(take.rows, grain_for(take.row_size), [&](Index begin, Index end) {
    std::fill(take.dx + begin * take.row_size, take.dx + end * take.row_size, 0.0F);
    for (Index i = 0; i < take.count; ++i) {
      if (take.indices[i] < begin || take.indices[i] >= end) continue;
      float* dx = take.dx + take.indices[i] * take.row_size;
      std::transform(dx, dx + take.row_size, take.dy + i * take.row_size, dx, std::plus());
    }
  });
}

}  // namespace limbic::kernels
