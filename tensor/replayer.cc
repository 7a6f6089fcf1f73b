#include "limbic/tensor/replayer.h"

#include <algorithm>
#include <optional>

#include "limbic/kernels/cuda/runtime.h"

namespace limbic {
namespace {

/// Each recording holds all the memory that its work needs.
constexpr std::size_t most_variants = 8;

using Signature = std::vector<std::pair<Shape, DType>>;

Replayer::Tensors copies_of(Replayer::Tensors tensors) {
  for (Tensor& tensor : tensors) tensor = tensor.clone();
  return tensors;
}

}  // namespace

struct Replayer::Variant {
  Signature signature;
  Precision precision;
  bool is_recordable = true;
  Tensors inputs, results;  // where the recorded kernels read and write
  std::optional<kernels::cuda::Recording> recording;
};

Replayer::Variant* Replayer::recall(const Tensors& inputs) {
  Signature signature;
  for (const Tensor& input : inputs) signature.emplace_back(input.shape(), input.dtype());
  for (const auto& variant : variants_) {
    if (variant->signature == signature && variant->precision == precision()) return variant.get();
  }
  if (variants_.size() < most_variants) variants_.push_back(std::make_shared<Variant>(Variant{signature, precision()}));
  return nullptr;
}

Replayer::Tensors Replayer::operator()(const Tensors& inputs, FunctionRef<Tensors(const Tensors&)> work) {
  Tensors given = inputs;
  for (Tensor& input : given) input = input.to(device_);
  // Inside a larger recording, the work becomes part of that one. A profile needs each kernel on its own.
  const bool may_replay = device_ == Device::cuda && !kernels::cuda::Recording::is_under_way() && !is_profiling();
  Variant* variant = may_replay ? recall(given) : nullptr;
  if (variant == nullptr || !variant->is_recordable) return work(given);

  if (variant->recording) {
    for (std::size_t i = 0; i < given.size(); ++i) variant->inputs[i].assign(given[i]);
  } else {
    variant->inputs = copies_of(given);
    try {
      variant->recording.emplace([&] { variant->results = work(variant->inputs); });
    } catch (const kernels::cuda::NotRecordable&) {
      *variant = {variant->signature, variant->precision, false};
      return work(given);
    }
  }
  variant->recording->replay();
  return copies_of(variant->results);
}

}  // namespace limbic
