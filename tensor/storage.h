#pragma once

#include <cstddef>

#include "limbic/kernels/cpu/memory.h"
#include "limbic/kernels/launch.h"

namespace limbic {

/// The memory under one or more tensors. It comes from its device's caching allocator and goes back there, so once a
/// training step has run, the next ones ask the system for nothing.
class Storage {
 public:
  Storage(std::size_t bytes, Device device);
  ~Storage();
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  void* data() const { return block_.data(); }
  std::size_t size() const { return size_; }
  Device device() const { return device_; }

 private:
  HostBlock block_;
  std::size_t size_;
  Device device_;
};

struct MemoryUse {
  std::size_t in_use = 0;  ///< bytes under live tensors
  std::size_t peak = 0;    ///< the most that in_use has been
  std::size_t cached = 0;  ///< bytes kept for later tensors
  std::size_t system_allocations = 0;
};

MemoryUse memory_use(Device device = Device::cpu);

}  // namespace limbic
