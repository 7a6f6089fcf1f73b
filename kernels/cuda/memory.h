#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>

#include "limbic/kernels/index.h"
#include "limbic/kernels/memory_use.h"

namespace limbic::kernels::cuda {

struct Stream;

/// Uninitialised GPU memory, aligned to at least 16 bytes. It may be destroyed while queued kernels still use it: it is
/// kept for later work on the same stream, which runs after them.
class Block {
 public:
  explicit Block(std::size_t bytes);
  ~Block();
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  void* data() const { return data_; }

 private:
  void* data_ = nullptr;
  std::size_t size_ = 0;
  std::shared_ptr<Stream> recording_;  // that it was made in, if any
};

/// Uninitialised working memory for the kernels that are launched while it lives; safe in a recording too.
template <class T = float>
class Workspace {
 public:
  explicit Workspace(Index count) : block_(count * sizeof(T)) {}
  T* data() const { return static_cast<T*>(block_.data()); }

 private:
  Block block_;
};

// These copy after the queued work, and wait for it.
void upload(void* to, const void* from, std::size_t bytes);
void download(void* to, const void* from, std::size_t bytes);

/// A stream of uploads through pinned buffers, which the GPU reads by itself while the host fills the next.
class Staging {
 public:
  /// A buffer to fill. Waits if the GPU has yet to read what it held before.
  std::span<std::byte> next(std::size_t bytes);
  /// Queues the copy of that buffer to the GPU.
  void send(void* to);

 private:
  struct Buffer;
  std::array<std::shared_ptr<Buffer>, 3> buffers_;
  std::size_t turn_ = 0;
  std::size_t bytes_ = 0;
};

/// Without caching each block comes from the driver in its exact size, so that a memory checker knows its bounds.
/// Turning it off also empties the cache.
void set_caching(bool on);

MemoryUse memory_use();
/// What is free on the GPU or in the cache.
std::size_t available_bytes();

}  // namespace limbic::kernels::cuda
