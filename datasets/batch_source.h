#pragma once

#include <map>
#include <string>
#include <vector>

#include "limbic/datasets/dataset.h"
#include "limbic/kernels/cuda/memory.h"

namespace limbic {

/// A dataset's batches on a device. A GPU holds the dataset, each row once, and gathers windows itself. If that would
/// take over half of its free memory, each batch is gathered on the host and sent through pinned buffers.
class BatchSource {
 public:
  /// The dataset must outlive it.
  BatchSource(const Dataset& data, Device device);

  /// Positions in the dataset's windows(), in the order that batches take them. At first it is 0, 1, 2, ...
  void set_order(std::vector<std::int32_t> order);

  /// The windows [first, first + size) of that order.
  Batch batch(Index first, Index size) { return assemble(fetch(first, size)); }

  // Its two halves. The second needs nothing from the host, so it can be part of a recorded step.
  std::vector<Tensor> fetch(Index first, Index size);
  Batch assemble(const std::vector<Tensor>& fetched) const;

  bool is_resident() const { return labels_.defined(); }

 private:
  const Dataset& data_;
  Device device_;
  Batch layout_;  // of no windows
  std::vector<std::int32_t> order_;

  // If resident: one track of all clips for each input, and a label for each window.
  std::map<std::string, Track> tracks_;
  Tensor labels_;
  Tensor order_on_device_;

  std::vector<kernels::cuda::Staging> staging_;  // if streamed: one for each tensor of a batch
};

/// The inputs in the order of their names, then the labels.
std::vector<Tensor> tensors_of(const Batch& batch);
/// The way back, with the names that `like` has.
Batch batch_like(Batch like, const std::vector<Tensor>& tensors);

}  // namespace limbic
