#pragma once

#include <algorithm>

#include "limbic/kernels/cuda/divisor.cuh"
#include "limbic/kernels/cuda/pack.cuh"
#include "limbic/kernels/cuda/tile.cuh"

// One thread block's part of a matrix product. GEMM, convolution and both of its gradients are this loop, and differ
// only in their operands and in what they do with the sums.
//
// An operand is any matrix whose rows can be read four values at a time; it need not exist in memory. It has:
//   row(i), column(j)          whatever part of an address follows from one index alone; j is a multiple of 4
//   fetch(row, column, whole)  starts reading a quad, which is zero outside the matrix
//   value(fetched)             that quad. Work on the values belongs here, since in fetch() it would wait for memory
//   whole()                    whether each quad can be read by one instruction

namespace limbic::kernels::cuda {

/// The steps of k that are in shared memory at once. A row of them is one cache line.
inline constexpr int stage_depth = 32;

/// Which index of an operand is k, the one that is summed over.
enum class DepthIn { rows, columns };

/// The [Rows, Columns] sums of a thread block, in squares of 32 x 32, one for each warp.
template <int Rows, int Columns>
struct BlockTiling {
  static constexpr int rows = Rows;
  static constexpr int columns = Columns;
  static constexpr int threads = Rows * Columns / warp_size;
  /// As many as fit when a thread has 128 registers, or 168 in a small block, where each has more to fetch.
  static constexpr int per_processor = threads == 256 ? 2 : 3;
  /// Two stages of both operands. The sums take their place at the end.
  static constexpr int stage_floats = (Rows + Columns) * (stage_depth + 4) + 4 * stage_depth;
  static constexpr int shared_bytes = 2 * stage_floats * sizeof(float);
};
using SquareBlock = BlockTiling<64, 64>;
using TallBlock = BlockTiling<128, 64>;
using NarrowBlock = BlockTiling<128, 32>;

/// Calls use(block) with the shape of block that suits `count` results of [rows, columns]. The tall one reads a quarter
/// less for each sum, and is taken if there are enough to fill the GPU.
template <class Use>
void with_wide_block(Index rows, Index columns, Index count, const Use& use) {
  const Index blocks = count * (rows / TallBlock::rows) * ceil_div(columns, TallBlock::columns);
  return blocks >= TallBlock::per_processor * properties().multiprocessors ? use(TallBlock{}) : use(SquareBlock{});
}

/// The same, or the narrow block for results that would leave half of a wide one empty.
template <class Use>
void with_block(Index rows, Index columns, Index count, const Use& use) {
  return columns <= NarrowBlock::columns ? use(NarrowBlock{}) : with_wide_block(rows, columns, count, use);
}

/// The part of a product that one block computes.
struct BlockRange {
  int item;  ///< of a batch, or a group of filters
  int first_row, first_column;
  int rows, columns;  ///< that the result has from there on
  int first_k, end_k;
};

/// The blocks that cover `items` results of [rows, columns]. blockIdx.x counts along a row of them, then the rows, then
/// the items. blockIdx.y is the part of the depth: a product with too few blocks to fill the GPU may be split along k,
/// and its parts added afterwards.
template <class Tiling>
class BlockGrid {
 public:
  BlockGrid(Index items, Index rows, Index columns, Index depth, Index rows_per_block = Tiling::rows)
      : across_(ceil_div(columns, Tiling::columns)),
        down_(ceil_div(rows, rows_per_block)),
        blocks_(items * down_.value() * across_.value()),
        rows_(static_cast<int>(rows)),
        columns_(static_cast<int>(columns)),
        depth_(static_cast<int>(depth)),
        part_depth_(depth_),
        rows_per_block_(static_cast<int>(rows_per_block)) {}

  void split_depth_if_few() {
    constexpr Index worth_a_launch = 8;  // stages
    constexpr Index least_in_a_part = 3;
    const Index stages = ceil_div(depth_, stage_depth);
    if (blocks_ >= properties().multiprocessors || stages < worth_a_launch) return;
    const Index wanted =
        std::min(Tiling::per_processor * properties().multiprocessors / blocks_, stages / least_in_a_part);
    part_depth_ = static_cast<int>(ceil_div(stages, wanted) * stage_depth);
    parts_ = ceil_div(depth_, part_depth_);
  }

  Index parts() const { return parts_; }
  Grid grid(Index layers = 1) const { return {{blocks_, parts_, layers}, Tiling::threads, Tiling::shared_bytes}; }

  __device__ BlockRange own_range() const {
    const auto [band, across] = across_.divide(blockIdx.x);
    const auto [item, down] = down_.divide(band);
    const int row = down * rows_per_block_;
    const int column = across * Tiling::columns;
    const int k = blockIdx.y * part_depth_;
    return {item, row, column, rows_ - row, columns_ - column, k, depth_ - k < part_depth_ ? depth_ : k + part_depth_};
  }

 private:
  Divisor across_, down_;
  Index blocks_;
  Index parts_ = 1;
  int rows_, columns_, depth_, part_depth_, rows_per_block_;
};

/// Moves [Width, stage_depth] values of an operand to shared memory, by way of registers. There they can be masked and
/// rounded, which an asynchronous copy cannot do. Eight threads read 128 neighbouring bytes.
template <int Width, int Threads, DepthIn Depth, class Operand>
class Stager {
  static constexpr bool by_rows = Depth == DepthIn::rows;
  static constexpr int row_step = Threads / 8;
  static constexpr int row_count = (by_rows ? stage_depth : Width) / row_step;  // of this thread
  static constexpr int column_count = (by_rows ? Width : stage_depth) / 32;
  static constexpr int pitch = by_rows ? Width + 8 : stage_depth + 4;

 public:
  static constexpr int floats = (by_rows ? stage_depth : Width) * pitch;
  /// Where a stage holds step k of one of its Width lines.
  static constexpr int place(int line, int k) { return by_rows ? k * pitch + line : line * pitch + k; }

  __device__ Stager(const Operand& operand, int first) : operand_(operand) {
    by_rows ? find_columns(first) : find_rows(first);
  }

  __device__ void fetch(int k) {
    by_rows ? find_rows(k) : find_columns(k);
    // One branch for all quads, so that their reads follow one another without a wait.
    if (operand_.whole()) {
      for_each_quad([&](int i, int j) { fetched_[i][j] = operand_.fetch(rows_[i], columns_[j], true); });
    } else {
      for_each_quad([&](int i, int j) { fetched_[i][j] = operand_.fetch(rows_[i], columns_[j], false); });
    }
  }

  __device__ void store(float* stage, bool tf32) const {
    const auto store_all = [&](bool round) {
      for_each_quad([&](int i, int j) {
        Quad quad = Operand::value(fetched_[i][j]);
#pragma unroll
        for (int n = 0; n < 4; ++n) quad[n] = tile_operand(quad[n], round);
        Quad::at(stage + own_row(i) * pitch + own_column(j)) = quad;
      });
    };
    tf32 ? store_all(true) : store_all(false);
  }

 private:
  static __device__ int own_row(int i) { return static_cast<int>(threadIdx.x / 8) + i * row_step; }
  static __device__ int own_column(int j) { return static_cast<int>(threadIdx.x % 8 * 4) + j * 32; }

  __device__ void find_rows(int first) {
#pragma unroll
    for (int i = 0; i < row_count; ++i) rows_[i] = operand_.row(first + own_row(i));
  }

  __device__ void find_columns(int first) {
#pragma unroll
    for (int j = 0; j < column_count; ++j) columns_[j] = operand_.column(first + own_column(j));
  }

  template <class Visit>
  static __device__ void for_each_quad(const Visit& visit) {
#pragma unroll
    for (int n = 0; n < row_count * column_count; ++n) visit(n / column_count, n % column_count);
  }

  const Operand& operand_;
  typename Operand::Row rows_[row_count];
  typename Operand::Column columns_[column_count];
  typename Operand::Fetched fetched_[row_count][column_count];
};

/// A block's finished sums, in shared memory, where any thread can read any of them.
template <class Tiling>
struct BlockSums {
  static constexpr int pitch = Tiling::columns + 8;
  static_assert(Tiling::rows * pitch * sizeof(float) <= Tiling::shared_bytes);

  static __device__ float* at(int row, int column) { return shared_memory<float>() + row * pitch + column; }
  __device__ Quad quad(int row, int column) const { return Quad::at(at(row, column)); }

  /// Shares out the quads of the first rows and columns so that a warp takes neighbours, and calls visit(row, column).
  template <class Visit>
  __device__ void for_each_quad(int rows, int columns, const Visit& visit) const {
    constexpr int across = Tiling::columns / 4;
    const int column = threadIdx.x % across * 4;
    if (column >= columns) return;
    for (int row = threadIdx.x / across; row < rows && row < Tiling::rows; row += Tiling::threads / across) {
      visit(row, column);
    }
  }
};

/// sums(row, column) = the sum over k of a(first_row + row, k) b(k, first_column + column), + bias[first_column +
/// column] if there is one. ADepth and BDepth say which way round each operand is. While the warps multiply one stage,
/// the next is on its way from memory.
template <class Tiling, DepthIn ADepth, DepthIn BDepth, class A, class B>
__device__ __forceinline__ BlockSums<Tiling> block_product(const A& a, const B& b, const BlockRange& range, bool tf32,
                                                           const float* bias = nullptr) {
  using Left = Stager<Tiling::rows, Tiling::threads, ADepth, A>;
  using Right = Stager<Tiling::columns, Tiling::threads, BDepth, B>;
  static_assert(Left::floats + Right::floats <= Tiling::stage_floats);
  Left left(a, range.first_row);
  Right right(b, range.first_column);

  constexpr int warps_across = Tiling::columns / 32;
  const int warp_row = threadIdx.x / warp_size / warps_across * 32;
  const int warp_column = threadIdx.x / warp_size % warps_across * 32;
  WarpTile<32, 32> tile;

  // The two stages take turns, so one barrier a turn is enough: nobody reads the stage that is being written.
  int turn = 0;
  for (int next_k = range.first_k; next_k < range.end_k + stage_depth; next_k += stage_depth, turn ^= 1) {
    const float* stage = shared_memory<float>() + turn * Tiling::stage_floats;
    float* next_stage = shared_memory<float>() + (turn ^ 1) * Tiling::stage_floats;
    if (next_k < range.end_k) {
      left.fetch(next_k);
      right.fetch(next_k);
    }
    if (next_k > range.first_k) {
      tile.template add_product<stage_depth>(
          [&](int row, int k) { return stage[Left::place(warp_row + row, k)]; },
          [&](int k, int column) { return stage[Left::floats + Right::place(warp_column + column, k)]; }, tf32);
    }
    if (next_k < range.end_k) {
      left.store(next_stage, tf32);
      right.store(next_stage + Left::floats, tf32);
    }
    __syncthreads();
  }

  tile.for_each([&](float sum, int row, int column) {
    if (bias != nullptr && warp_column + column < range.columns) sum += bias[range.first_column + warp_column + column];
    *BlockSums<Tiling>::at(warp_row + row, warp_column + column) = sum;
  });
  __syncthreads();
  return {};
}

}  // namespace limbic::kernels::cuda
