#include "limbic/tensor/storage.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "limbic/kernels/index.h"

namespace limbic {
namespace {

class CachingAllocator {
 public:
  HostBlock take(std::size_t bytes) {
    bytes = round_up(std::max<std::size_t>(bytes, 1), 256);
    const std::scoped_lock lock(mutex_);
    const auto smallest_fit = free_.lower_bound(bytes);
    const bool reusable = smallest_fit != free_.end() && smallest_fit->first <= bytes + bytes / 2;
    HostBlock block = reusable ? std::move(free_.extract(smallest_fit).mapped()) : from_system(bytes);
    if (reusable) use_.cached -= block.size();
    use_.in_use += block.size();
    use_.peak = std::max(use_.peak, use_.in_use);
    return block;
  }

  void give_back(HostBlock block) {
    const std::size_t bytes = block.size();
    const std::scoped_lock lock(mutex_);
    use_.in_use -= bytes;
    use_.cached += bytes;
    free_.emplace(bytes, std::move(block));
  }

  MemoryUse use() {
    const std::scoped_lock lock(mutex_);
    return use_;
  }

 private:
  HostBlock from_system(std::size_t bytes) {
    // Ever-changing sizes would fill the cache with blocks that fit nothing.
    constexpr std::size_t slack = 64 << 20;
    if (use_.cached > 2 * use_.peak + slack) {
      free_.clear();
      use_.cached = 0;
    }
    ++use_.system_allocations;
    return HostBlock(bytes);
  }

  std::mutex mutex_;
  std::multimap<std::size_t, HostBlock> free_;
  MemoryUse use_;
};

CachingAllocator& allocator_of(Device device) {
  // Never destroyed: a user's static tensor may outlive any other static.
  static auto* const allocators = new CachingAllocator[2];
  return allocators[static_cast<int>(device)];
}

}  // namespace

Storage::Storage(std::size_t bytes, Device device) : size_(bytes), device_(device) {
  if (device == Device::cuda) {
    gpu_.emplace(bytes);
  } else {
    host_.emplace(allocator_of(device).take(bytes)).expose(bytes);
  }
}

Storage::~Storage() {
  if (!host_) return;
  host_->expose(0);
  allocator_of(device_).give_back(std::move(*host_));
}

MemoryUse memory_use(Device device) {
  return device == Device::cuda ? kernels::cuda::memory_use() : allocator_of(device).use();
}

}  // namespace limbic
