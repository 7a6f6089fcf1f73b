#pragma once

#include <cstddef>

#include "limbic/kernels/index.h"

namespace limbic {

/// Working memory of one kernel call: 64-byte aligned and uninitialised. Each thread keeps its blocks for its next
/// call, so a steady step allocates nothing. For local variables only.
class ScratchBytes {
 public:
  explicit ScratchBytes(std::size_t bytes);
  ~ScratchBytes();
  ScratchBytes(const ScratchBytes&) = delete;
  ScratchBytes& operator=(const ScratchBytes&) = delete;

  void* data() const { return data_; }

 private:
  void* data_;
};

template <class T = float>
class Scratch {
 public:
  explicit Scratch(Index count) : bytes_(count * sizeof(T)) {}
  T* data() const { return static_cast<T*>(bytes_.data()); }
  T& operator[](Index i) const { return data()[i]; }

 private:
  ScratchBytes bytes_;
};

}  // namespace limbic
