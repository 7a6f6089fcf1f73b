#pragma once

#include <cstdint>

#include "limbic/kernels/cuda/grid.cuh"

namespace limbic::kernels::cuda {

/// Neighbours in memory that a thread reads or writes with one instruction (or one for each 16 bytes).
template <class T, int Size>
struct alignas(sizeof(T) * Size < 16 ? sizeof(T) * Size : 16) Pack {
  T values[Size];

  constexpr T& operator[](int n) { return values[n]; }
  constexpr const T& operator[](int n) const { return values[n]; }

  /// The pack that starts at an address, which must be aligned to it.
  static __device__ Pack& at(T* first) { return *reinterpret_cast<Pack*>(first); }
  static __device__ const Pack& at(const T* first) { return *reinterpret_cast<const Pack*>(first); }
};

using Quad = Pack<float, 4>;

template <int Size, class T>
__host__ __device__ bool starts_pack(const T* address) {
  return reinterpret_cast<std::uintptr_t>(address) % alignof(Pack<T, Size>) == 0;
}

/// Whether rows of `length` values, which start here and a multiple of that length on, are made of aligned quads.
template <class T>
__host__ __device__ bool whole_quads(const T* first, Index length) {
  return starts_pack<4>(first) && length % 4 == 0;
}

/// The next four values of a row that has `left` more, with zeros past its end. `whole`: it is made of whole quads.
__device__ inline Quad load_quad(const float* from, int left, bool whole, int stride = 1) {
  if (whole) return left > 0 ? Quad::at(from) : Quad{};
  Quad quad{};
#pragma unroll
  for (int n = 0; n < 4; ++n) {
    if (n < left) quad[n] = from[n * stride];
  }
  return quad;
}

/// The same for bytes from `first` on, in one word with the first lowest.
__device__ inline std::uint32_t load_bytes(const std::uint8_t* from, unsigned first, int left, bool whole) {
  if (whole) return left > 0 ? *reinterpret_cast<const std::uint32_t*>(from + first) : 0;
  std::uint32_t word = 0;
#pragma unroll
  for (int n = 0; n < 4; ++n) {
    if (n < left) word |= std::uint32_t{from[first + n]} << 8 * n;
  }
  return word;
}

template <class T>
__device__ void store_quad(const Pack<T, 4>& quad, T* to, int left, bool whole) {
  if (whole) {
    Pack<T, 4>::at(to) = quad;
    return;
  }
#pragma unroll
  for (int n = 0; n < 4; ++n) {
    if (n < left) to[n] = quad[n];
  }
}

}  // namespace limbic::kernels::cuda
