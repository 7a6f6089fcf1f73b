#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

namespace limbic {

/// A block of main memory from the system, aligned to a cache line.
class HostBlock {
 public:
  explicit HostBlock(std::size_t bytes);

  void* data() const { return data_.get(); }
  std::size_t size() const { return size_; }

  /// Tells AddressSanitizer that only the first `bytes` are in use, so that it sees overruns in a recycled block too.
  void expose(std::size_t bytes) const;

 private:
  struct Free {
    void operator()(void* data) const { std::free(data); }
  };
  std::unique_ptr<void, Free> data_;
  std::size_t size_;
};

}  // namespace limbic
