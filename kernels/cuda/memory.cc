#include "limbic/kernels/cuda/memory.h"

#include <algorithm>
#include <utility>

#include "limbic/kernels/cuda/runtime.h"
#include "limbic/kernels/cuda/stream.h"

namespace limbic::kernels::cuda {
namespace {

/// Under runtime_mutex(), and never destroyed.
struct Cache {
  bool is_on = true;
  Blocks idle;  ///< no queued work uses them
  MemoryUse use;
};

Cache& cache() {
  static auto* const state = new Cache;
  return *state;
}

/// The smallest block that holds `bytes`, unless a third of it would be wasted.
Blocks::node_type take_fit(Blocks& blocks, std::size_t bytes) {
  const auto fit = blocks.lower_bound(bytes);
  return fit != blocks.end() && fit->first <= bytes + bytes / 2 ? blocks.extract(fit) : Blocks::node_type();
}

/// cudaFree waits for the work that uses a block.
void return_to_driver(Blocks& blocks) {
  for (const auto& [size, data] : std::exchange(blocks, {})) {
    cudaFree(data);
    cache().use.cached -= size;
  }
}

void* from_driver(std::size_t bytes, Stream& stream) {
  void* data = nullptr;
  cudaError_t status = cudaMalloc(&data, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    if (stream.is_recording) throw NotRecordable("the GPU has too little memory to record the step");
    return_to_driver(stream.free);
    return_to_driver(cache().idle);
    status = cudaMalloc(&data, bytes);
  }
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    throw Error("the GPU is out of memory: {} MB more were needed, with {} MB in use; try a smaller batch, or the CPU",
                std::max<std::size_t>(bytes / 1'000'000, 1), cache().use.in_use / 1'000'000);
  }
  check(status, "allocating memory");
  ++cache().use.system_allocations;
  return data;
}

}  // namespace

Block::Block(std::size_t bytes) {
  Stream& stream = current_stream();
  if (stream.is_recording) recording_ = stream.shared_from_this();
  const std::scoped_lock lock(runtime_mutex());
  size_ = round_up(std::max<std::size_t>(bytes, 1), cache().is_on ? 512 : 1);
  Blocks::node_type cached;
  if (cache().is_on) cached = take_fit(stream.free, size_);
  if (cache().is_on && !cached) cached = take_fit(cache().idle, size_);
  MemoryUse& use = cache().use;
  if (cached) {
    size_ = cached.key();
    use.cached -= size_;
  }
  data_ = cached ? cached.mapped() : from_driver(size_, stream);
  use.in_use += size_;
  use.peak = std::max(use.peak, use.in_use);
}

Block::~Block() {
  {
    const std::scoped_lock lock(runtime_mutex());
    cache().use.in_use -= size_;
    cache().use.cached += size_;
    // Every replay writes to a recording's blocks, so nothing else may have them.
    if (recording_) recording_->free.emplace(size_, data_);
  }
  if (!recording_) give_back({{size_, data_}});
}

void give_back(Blocks blocks) {
  Stream& stream = current_stream();
  const std::scoped_lock lock(runtime_mutex());
  if (stream.is_recording) {
    stream.kept.merge(blocks);
  } else if (cache().is_on) {
    stream.free.merge(blocks);
  } else {
    return_to_driver(blocks);
  }
}

cudaError_t settle(Stream& stream) {
  std::unique_lock lock(runtime_mutex());
  Blocks blocks = std::exchange(stream.free, {});
  lock.unlock();
  const cudaError_t status = cudaStreamSynchronize(stream.handle);
  lock.lock();
  cache().idle.merge(blocks);
  return status;
}

void set_caching(bool on) {
  Stream& stream = running_stream("emptying the cache");
  const std::scoped_lock lock(runtime_mutex());
  cache().is_on = on;
  if (on) return;
  return_to_driver(stream.free);
  return_to_driver(cache().idle);
}

MemoryUse memory_use() {
  const std::scoped_lock lock(runtime_mutex());
  return cache().use;
}

std::size_t available_bytes() {
  std::size_t bytes = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&bytes, &total), "asking for free memory");
  const Stream& stream = current_stream();
  const std::scoped_lock lock(runtime_mutex());
  for (const auto& block : stream.free) bytes += block.first;
  for (const auto& block : cache().idle) bytes += block.first;
  return bytes;
}

}  // namespace limbic::kernels::cuda
