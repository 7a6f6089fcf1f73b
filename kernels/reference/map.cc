#include "limbic/kernels/map.h"

#include "limbic/kernels/reference/lanes.h"

namespace limbic::kernels {
namespace reference {
#include "limbic/kernels/functions-inl.h"
}

void run(OnReference, const Map& map) {
  reference::with_function(map.function, [&](const auto& function) {
    for (Index i = 0; i < map.loops.count; ++i) {
      const LoopNest::Offsets at = map.loops.offsets(i);
      const auto input = [&](int n) { return map.inputs[n] == nullptr ? 0.0 : map.inputs[n][at[n]]; };
      map.y[i] = function(input(0), input(1), input(2));
    }
  });
}

}  // namespace limbic::kernels
