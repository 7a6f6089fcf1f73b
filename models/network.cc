#include "limbic/models/network.h"

#include <algorithm>

#include "limbic/datasets/batch_source.h"
#include "limbic/layers/init.h"
#include "limbic/layers/layer_section.h"
#include "limbic/tensor/autograd.h"
#include "limbic/tensor/ops/elementwise.h"
#include "limbic/tensor/ops/join.h"

namespace limbic {

Tensor Network::predict(const Dataset& data) const {
  constexpr Index batch_size = 32;
  const NoGrad no_grad;
  const LayerNames names(*this);
  const Index windows = std::ssize(data.windows());
  BatchSource batches(data, device());
  std::vector<Tensor> logits;
  for (Index first = 0; first < windows; first += batch_size) {
    logits.push_back(forward(batches.batch(first, std::min(batch_size, windows - first)), {}));
  }
  return concatenate(logits, 0).to(Device::cpu);
}

Batch on_device(Batch batch, Device device) {
  for (auto& [name, input] : batch.inputs) input = input.to(device);
  batch.labels = batch.labels.to(device);
  return batch;
}

Batch random_batch(const Extractors& inputs, Index size, Index classes, Random random) {
  Batch batch{.labels = cast(random_uniform({size}, random, 0, classes - 1e-3), DType::int32)};
  for (const auto& input : inputs) {
    const Shape shape = Shape{size} + input->window_shape();
    const bool is_float = input->dtype() == DType::float32;
    batch.inputs[input->name()] =
        is_float ? random_normal(shape, random) : cast(random_uniform(shape, random, 0, 256), input->dtype());
  }
  return batch;
}

}  // namespace limbic
