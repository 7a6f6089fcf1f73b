#pragma once

#include "limbic/kernels/cuda/grid.cuh"

// The one primitive under every matrix product on the GPU: a block of sums that the 32 lanes of a warp hold together.

namespace limbic::kernels::cuda {

/// What to store as an operand of WarpTile. Tensor cores ignore the low 13 bits, which would bias every sum towards
/// zero. Adding half of their last place first makes that a rounding to nearest, as to_tf32() is, in half the
/// instructions. It is done once, on a value's way into shared memory, and not each time that it is read.
__device__ inline float tile_operand(float value, bool tf32) {
  const float sign_and_exponent = __uint_as_float(__float_as_uint(value) & 0xFF800000);
  return tf32 ? value + 0x1p-11F * sign_and_exponent : value;
}

/// [Rows, Columns] sums in registers, as fragments of 16 x 8. With g = lane / 4 and t = lane % 4, a lane holds four
/// sums of each fragment: rows g and g + 8, columns 2t and 2t + 1. That is the layout of mma.m16n8k8, and the strict
/// float32 path keeps to it, so that the code round a tile is the same in both precisions.
template <int Rows, int Columns>
class WarpTile {
  static_assert(Rows % 16 == 0 && Columns % 8 == 0);

 public:
  /// sum(row, column) += the sum over k < Depth of a(row, k) b(k, column). All 32 lanes call it together.
  /// Reads of shared memory meet no bank conflicts if an operand has k along its rows and they lie 8n + 4 floats apart,
  /// or has one k in each row and they lie 16n + 8 apart.
  template <int Depth, class A, class B>
  __device__ void add_product(const A& a, const B& b, bool tf32) {
    static_assert(Depth % 8 == 0);
    if (tf32) {
#pragma unroll
      for (int k = 0; k < Depth; k += 8) add_on_tensor_cores(a, b, k);
    } else {
#pragma unroll 1
      for (int k = 0; k < Depth; k += 2) add_in_float32(a, b, k);
    }
  }

  /// Calls visit(sum, row, column) for each of this lane's sums, which it may change.
  template <class Visit>
  __device__ void for_each(const Visit& visit) {
#pragma unroll
    for (int i = 0; i < Rows / 16; ++i) {
#pragma unroll
      for (int j = 0; j < Columns / 8; ++j) {
#pragma unroll
        for (int n = 0; n < 4; ++n) visit(sums_[i][j][n], 16 * i + g_ + 8 * (n / 2), 8 * j + 2 * t_ + n % 2);
      }
    }
  }

 private:
  static __device__ std::uint32_t bits(float value) { return __float_as_uint(value); }

  /// Eight steps of k. Each lane reads its own share of the operands, and the instruction exchanges them.
  template <class A, class B>
  __device__ void add_on_tensor_cores(const A& a, const B& b, int first) {
    const int k = first + t_;
#pragma unroll
    for (int i = 0; i < Rows / 16; ++i) {
      const int row = 16 * i + g_;
      const std::uint32_t left[4] = {bits(a(row, k)), bits(a(row + 8, k)), bits(a(row, k + 4)),
                                     bits(a(row + 8, k + 4))};
#pragma unroll
      for (int j = 0; j < Columns / 8; ++j) {
        const std::uint32_t right[2] = {bits(b(k, 8 * j + g_)), bits(b(k + 4, 8 * j + g_))};
        mma_tf32(sums_[i][j], left, right);
      }
    }
  }

  /// Two steps of k; more would need too many registers. The compiler reads each value once, and neighbours together.
  template <class A, class B>
  __device__ void add_in_float32(const A& a, const B& b, int first) {
    for_each([&](float& sum, int row, int column) {
#pragma unroll
      for (int step = 0; step < 2; ++step) sum += a(row, first + step) * b(first + step, column);
    });
  }

  int g_ = threadIdx.x % warp_size / 4;
  int t_ = threadIdx.x % 4;
  float sums_[Rows / 16][Columns / 8][4] = {};
};

}  // namespace limbic::kernels::cuda
