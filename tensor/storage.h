#pragma once

#include <cstddef>
#include <optional>

#include "limbic/kernels/cpu/memory.h"
#include "limbic/kernels/cuda/memory.h"
#include "limbic/kernels/launch.h"
#include "limbic/kernels/memory_use.h"

namespace limbic {

/// The memory under one or more tensors. It comes from its device's caching allocator and goes back there, so once a
/// training step has run, the next ones ask the system for nothing.
class Storage {
 public:
  Storage(std::size_t bytes, Device device);
  ~Storage();
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  void* data() const { return host_ ? host_->data() : gpu_->data(); }
  std::size_t size() const { return size_; }
  Device device() const { return device_; }

 private:
  std::optional<HostBlock> host_;
  std::optional<kernels::cuda::Block> gpu_;
  std::size_t size_;
  Device device_;
};

MemoryUse memory_use(Device device = Device::cpu);

}  // namespace limbic
