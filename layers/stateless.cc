#include "limbic/layers/stateless.h"

#include "limbic/tensor/ops/activations.h"
#include "limbic/tensor/ops/dropout.h"

namespace limbic {

ReLU::ReLU() : Apply("ReLU", relu) {}

MaxPool::MaxPool(int dimensions, const PoolOptions& options)
    : Apply(fmt::format("MaxPool{}D {}", dimensions, to_string(options.size)),
            [=](const Tensor& x) { return dimensions == 1 ? max_pool1d(x, options) : max_pool2d(x, options); }),
      dimensions_(dimensions),
      options_(options) {}

Dropout::Dropout(double rate) : rate_(rate) {
  if (!(rate >= 0 && rate < 1)) throw Error("Dropout: the rate must be in [0, 1), not {}", rate);
}

std::string Dropout::description() const { return fmt::format("Dropout {}", rate_); }

Tensor Dropout::forward(const Tensor& x, const Mode& mode) const {
  return mode.is_training() ? dropout(x, rate_, *mode.noise) : x;
}

std::string RandomShift::description() const {
  return fmt::format("RandomShift {}{}", options_.reach, options_.mirror ? ", mirror" : "");
}

}  // namespace limbic
