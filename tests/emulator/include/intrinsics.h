#pragma once

// What device code has without including anything. __shared__ is left out, since all shared memory is dynamic, and so
// are floating-point atomics, whose order would change results.
// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): the names are CUDA's

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <cstring>

#define __global__
#define __device__
#define __host__
#define __grid_constant__
#define __forceinline__ inline
#define __launch_bounds__(...)

struct dim3 {
  constexpr dim3(unsigned along_x = 1, unsigned along_y = 1, unsigned along_z = 1)
      : x(along_x), y(along_y), z(along_z) {}
  unsigned x, y, z;
};
inline dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace emulator {

template <class T>
struct alignas(2 * sizeof(T)) Vector2 {
  T x, y;
};
template <class T>
struct alignas(4 * sizeof(T)) Vector4 {
  T x, y, z, w;
};

void block_barrier(int line);

enum class Exchange { barrier, index, up, down, butterfly, ballot };

/// Waits for the lanes in `mask`, which must all make this call. A shuffle gives the value of the lane that `operand`
/// picks within a segment of `width` lanes.
std::uint64_t exchange(Exchange kind, unsigned mask, std::uint64_t value = 0, int operand = 0, int width = 32);

template <class T>
  requires std::is_arithmetic_v<T> && (sizeof(T) >= 4)
T shuffle(Exchange kind, unsigned mask, T value, int operand, int width) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof(T));
  bits = exchange(kind, mask, bits, operand, width);
  std::memcpy(&value, &bits, sizeof(T));
  return value;
}

}  // namespace emulator

using float2 = emulator::Vector2<float>;
using float4 = emulator::Vector4<float>;
using int2 = emulator::Vector2<int>;
using int4 = emulator::Vector4<int>;
using uint2 = emulator::Vector2<unsigned>;
using uint4 = emulator::Vector4<unsigned>;
using uchar2 = emulator::Vector2<unsigned char>;
using uchar4 = emulator::Vector4<unsigned char>;
inline float2 make_float2(float x, float y) { return {x, y}; }
inline float4 make_float4(float x, float y, float z, float w) { return {x, y, z, w}; }

inline void __syncthreads(int line = __builtin_LINE()) { emulator::block_barrier(line); }
inline void __syncwarp(unsigned mask = 0xffffffff) { emulator::exchange(emulator::Exchange::barrier, mask); }
inline void __threadfence() {}

template <class T>
T __shfl_sync(unsigned mask, T value, int lane, int width = 32) {
  return emulator::shuffle(emulator::Exchange::index, mask, value, lane, width);
}
template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned distance, int width = 32) {
  return emulator::shuffle(emulator::Exchange::up, mask, value, distance, width);
}
template <class T>
T __shfl_down_sync(unsigned mask, T value, unsigned distance, int width = 32) {
  return emulator::shuffle(emulator::Exchange::down, mask, value, distance, width);
}
template <class T>
T __shfl_xor_sync(unsigned mask, T value, int bits, int width = 32) {
  return emulator::shuffle(emulator::Exchange::butterfly, mask, value, bits, width);
}
inline unsigned __ballot_sync(unsigned mask, int vote) {
  return emulator::exchange(emulator::Exchange::ballot, mask, vote != 0 ? 1 : 0);
}
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote == 0) == 0; }

// Only one thread runs at a time.
template <std::integral T>
T atomicAdd(T* address, T value) {
  const T old = *address;
  *address += value;
  return old;
}
template <std::integral T>
T atomicCAS(T* address, T expected, T value) {
  const T old = *address;
  if (old == expected) *address = value;
  return old;
}

template <class T>
T __ldg(const T* address) {
  return *address;
}
template <class T>
T __ldcg(const T* address) {
  return *address;
}
template <std::integral T>
T min(T a, T b) {
  return b < a ? b : a;
}
template <std::integral T>
T max(T a, T b) {
  return a < b ? b : a;
}
inline unsigned __float_as_uint(float x) { return std::bit_cast<unsigned>(x); }
inline float __uint_as_float(unsigned x) { return std::bit_cast<float>(x); }
inline unsigned __umulhi(unsigned a, unsigned b) { return std::uint64_t{a} * b >> 32; }
inline int __popc(unsigned x) { return std::popcount(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline float rsqrtf(float x) { return 1 / std::sqrt(x); }

// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
