#include "limbic/datasets/batch_source.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <numeric>

#include "limbic/kernels/error.h"
#include "limbic/tensor/ops/join.h"
#include "limbic/tensor/ops/views.h"

namespace limbic {
namespace {

Index bytes_of(const Tensor& tensor) { return tensor.count() * size_of(tensor.dtype()); }

bool fits_on_gpu(const Dataset& data, const Batch& layout) {
  Index bytes = 0;
  Index rows = 0;
  for (const auto& input : layout.inputs) {
    for (Index clip = 0; clip < data.clip_count(); ++clip) {
      const Track& track = data.track(clip, input.first);
      bytes += bytes_of(track.rows) + bytes_of(track.windows);
      rows += track.rows.size(0);
    }
  }
  return rows <= std::numeric_limits<std::int32_t>::max() &&
         bytes <= static_cast<Index>(kernels::cuda::available_bytes() / 2);
}

/// The clips' rows one after another, and the numbers among them of the rows of each of the dataset's windows.
Track joined_track(const Dataset& data, const std::string& name, Device device) {
  const Track& first = data.track(0, name);
  const Index steps = first.windows.shape().from(1).count();
  Index total = 0;
  for (Index clip = 0; clip < data.clip_count(); ++clip) total += data.track(clip, name).rows.size(0);
  const Tensor rows = Tensor::empty(first.rows.shape().with(0, total), first.rows.dtype(), device);
  std::vector<std::int32_t> numbers;
  Index offset = 0;
  for (Index clip = 0; clip < data.clip_count(); ++clip) {
    const Track& track = data.track(clip, name);
    const Tensor place = slice(rows, 0, {offset, offset + track.rows.size(0)});
    kernels::cuda::upload(place.raw_data(), track.rows.raw_data(), bytes_of(place));
    for (const Window& window : data.windows_of(clip)) {
      const std::span own(track.windows.data<std::int32_t>() + window.position * steps, steps);
      for (const std::int32_t row : own) numbers.push_back(offset + row);
    }
    offset += track.rows.size(0);
  }
  return {rows, Tensor::from(first.windows.shape().with(0, std::ssize(data.windows())), numbers, device)};
}

}  // namespace

BatchSource::BatchSource(const Dataset& data, Device device) : data_(data), device_(device), layout_(data.batch({})) {
  if (device == Device::cuda && fits_on_gpu(data, layout_)) {
    for (const auto& input : layout_.inputs) tracks_[input.first] = joined_track(data, input.first, device);
    std::vector<std::int32_t> labels;
    for (const Window& window : data.windows()) labels.push_back(data.clip(window.clip).label);
    labels_ = Tensor::from({std::ssize(labels)}, labels, device);
  } else if (device == Device::cuda) {
    staging_.resize(tensors_of(layout_).size());
  }
  std::vector<std::int32_t> order(data.windows().size());
  std::iota(order.begin(), order.end(), 0);
  set_order(std::move(order));
}

void BatchSource::set_order(std::vector<std::int32_t> order) {
  for (const std::int32_t window : order) {
    if (window < 0 || window >= std::ssize(data_.windows())) {
      throw Error("BatchSource: no window {} among {}", window, data_.windows().size());
    }
  }
  order_ = std::move(order);
  if (is_resident()) order_on_device_ = Tensor::from({std::ssize(order_)}, order_, device_);
}

std::vector<Tensor> BatchSource::fetch(Index first, Index size) {
  if (first < 0 || size < 1 || first + size > std::ssize(order_)) {
    throw Error("BatchSource: no batch of {} windows from {} on among {}", size, first, order_.size());
  }
  if (is_resident()) return {slice(order_on_device_, 0, {first, first + size})};
  std::vector<Window> windows(size);
  for (Index i = 0; i < size; ++i) windows[i] = data_.windows()[order_[first + i]];
  std::vector<Tensor> tensors = tensors_of(data_.batch(windows));
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    Tensor& tensor = tensors[i];
    if (device_ == Device::cuda) {
      std::memcpy(staging_[i].next(bytes_of(tensor)).data(), tensor.raw_data(), bytes_of(tensor));
      tensor = Tensor::empty(tensor.shape(), tensor.dtype(), device_);
      staging_[i].send(tensor.raw_data());
    } else {
      tensor = tensor.to(device_);
    }
  }
  return tensors;
}

Batch BatchSource::assemble(const std::vector<Tensor>& fetched) const {
  if (!is_resident()) return batch_like(layout_, fetched);
  const Tensor& windows = fetched.at(0);
  Batch batch{.labels = take(labels_, windows)};
  for (const auto& [name, track] : tracks_) batch.inputs[name] = take(track.rows, take(track.windows, windows));
  return batch;
}

std::vector<Tensor> tensors_of(const Batch& batch) {
  std::vector<Tensor> tensors;
  tensors.reserve(batch.inputs.size() + 1);
  for (const auto& input : batch.inputs) tensors.push_back(input.second);
  tensors.push_back(batch.labels);
  return tensors;
}

Batch batch_like(Batch like, const std::vector<Tensor>& tensors) {
  std::size_t next = 0;
  for (auto& input : like.inputs) input.second = tensors.at(next++);
  like.labels = tensors.at(next);
  return like;
}

}  // namespace limbic
