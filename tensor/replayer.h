#pragma once

#include <memory>
#include <vector>

#include "limbic/kernels/function_ref.h"
#include "limbic/tensor/tensor.h"

namespace limbic {

/// Runs one piece of work again and again. On a GPU, the second time that it meets the same shapes it records the
/// work's kernels as a CUDA graph, and from then on it replays them in one launch without calling the work. So:
/// - whatever changes between calls must be an input, or a tensor that is changed in place;
/// - tensors from outside the work must outlive the Replayer.
/// Work that reads a value on the host, or copies one to the GPU, cannot be recorded and is called every time.
class Replayer {
 public:
  using Tensors = std::vector<Tensor>;

  explicit Replayer(Device device) : device_(device) {}

  /// `work` is given the inputs on the device and outside any graph, and must not change them. Its results are the
  /// caller's to keep.
  Tensors operator()(const Tensors& inputs, FunctionRef<Tensors(const Tensors& inputs)> work);

 private:
  struct Variant;
  /// The one for these shapes, or null if they are new.
  Variant* recall(const Tensors& inputs);

  Device device_;
  std::vector<std::shared_ptr<Variant>> variants_;
};

}  // namespace limbic
