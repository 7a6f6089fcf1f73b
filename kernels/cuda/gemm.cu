#include "limbic/kernels/gemm.h"

#include <algorithm>
#include <cstdlib>

#include "limbic/kernels/cuda/lanes.cuh"
#include "limbic/kernels/cuda/product.cuh"
#include "limbic/kernels/cuda/sum_parts.h"
#include "limbic/kernels/cuda/vendor/vendor.h"
#include "limbic/kernels/error.h"

namespace limbic::kernels::cuda {
namespace {

/// A matrix in memory, as an operand of block_product.
struct Stored {
  using Row = int;
  using Column = int;
  using Fetched = Quad;

  Stored(const Matrix& from, Index row_count, Index column_count)
      : matrix(from),
        rows(static_cast<int>(row_count)),
        columns(static_cast<int>(column_count)),
        aligned(whole_quads(from.data, column_count) && from.column_stride == 1 && from.row_stride % 4 == 0 &&
                from.batch_stride % 4 == 0) {}

  __device__ Stored item(int n) const {
    Stored one = *this;
    one.matrix = matrix.item(n);
    return one;
  }

  __device__ bool whole() const { return aligned; }
  __device__ Row row(int i) const { return i; }
  __device__ Column column(int j) const { return j; }
  __device__ Quad fetch(int i, int j, bool is_whole) const {
    const int step = is_whole ? 1 : matrix.column_stride;
    const int offset = unsigned(i) * int(matrix.row_stride) + unsigned(j) * step;  // may wrap round outside the matrix
    return load_quad(matrix.data + offset, i < rows ? columns - j : 0, is_whole, step);
  }
  static __device__ Quad value(const Quad& fetched) { return fetched; }

  Matrix matrix;
  int rows, columns;
  bool aligned;
};

/// Each part of the depth has a c of its own.
template <class Tiling, DepthIn ADepth, DepthIn BDepth>
__global__ void __launch_bounds__(Tiling::threads, Tiling::per_processor)
    gemm_kernel(BlockGrid<Tiling> blocks, Gemm gemm, Stored a, Stored b, bool tf32) {
  const BlockRange range = blocks.own_range();
  const auto sums =
      block_product<Tiling, ADepth, BDepth>(a.item(range.item), b.item(range.item), range, tf32, gemm.bias);

  const Index first_row = (blockIdx.y * gemm.batch + range.item) * gemm.rows + range.first_row;
  float* c = gemm.c + first_row * gemm.columns + range.first_column;
  sums.for_each_quad(range.rows, range.columns, [&](int row, int column) {
    Quad quad = sums.quad(row, column);
#pragma unroll
    for (int n = 0; n < 4; ++n) quad[n] = gemm.relu ? relu(quad[n]) : quad[n];
    store_quad(quad, c + row * gemm.columns + column, range.columns - column, whole_quads(gemm.c, gemm.columns));
  });
}

/// Whether a matrix is best read as its transpose, because the neighbours in memory are in one column.
bool lies_by_columns(const Matrix& matrix, Index rows, Index columns) {
  if (rows == 1 || columns == 1) return rows > 1;
  return matrix.column_stride != 1 && std::abs(matrix.row_stride) < std::abs(matrix.column_stride);
}

template <class Tiling>
void multiply(const Gemm& gemm) {
  const bool turn_a = lies_by_columns(gemm.a, gemm.rows, gemm.depth);
  const bool turn_b = lies_by_columns(gemm.b, gemm.depth, gemm.columns);
  const Stored a = turn_a ? Stored(gemm.a.transposed(), gemm.depth, gemm.rows) : Stored(gemm.a, gemm.rows, gemm.depth);
  const Stored b =
      turn_b ? Stored(gemm.b.transposed(), gemm.columns, gemm.depth) : Stored(gemm.b, gemm.depth, gemm.columns);
  using enum DepthIn;
  const auto kernel = turn_a ? (turn_b ? gemm_kernel<Tiling, rows, columns> : gemm_kernel<Tiling, rows, rows>)
                             : (turn_b ? gemm_kernel<Tiling, columns, columns> : gemm_kernel<Tiling, columns, rows>);

  BlockGrid<Tiling> blocks(gemm.batch, gemm.rows, gemm.columns, gemm.depth);
  blocks.split_depth_if_few();
  if (blocks.parts() == 1) return launch_grid("matmul", kernel, blocks.grid(), blocks, gemm, a, b, uses_tf32());

  const Index size = gemm.batch * gemm.rows * gemm.columns;
  const Workspace<float> parts(blocks.parts() * size);
  const Gemm into_parts{gemm.rows, gemm.columns, gemm.depth, gemm.a, gemm.b, parts.data(), nullptr, false, gemm.batch};
  launch_grid("matmul", kernel, blocks.grid(), blocks, into_parts, a, b, uses_tf32());
  sum_parts({.parts = parts.data(),
             .count = blocks.parts(),
             .y = gemm.c,
             .size = size,
             .bias = gemm.bias,
             .columns = gemm.columns,
             .relu = gemm.relu});
}

}  // namespace
}  // namespace limbic::kernels::cuda

namespace limbic::kernels {

void run(OnCuda, const Gemm& gemm) {
  if (gemm.batch == 0 || gemm.rows == 0 || gemm.columns == 0) return;
  const auto extent = [](const Matrix& matrix, Index rows, Index columns) {
    return std::max(
        {rows, columns, (rows - 1) * std::abs(matrix.row_stride) + (columns - 1) * std::abs(matrix.column_stride)});
  };
  if (std::max(extent(gemm.a, gemm.rows, gemm.depth), extent(gemm.b, gemm.depth, gemm.columns)) > cuda::largest_index) {
    throw Error("matmul: [{}, {}] by [{}, {}] is too large for the GPU, where each may span {} values", gemm.rows,
                gemm.depth, gemm.depth, gemm.columns, cuda::largest_index);
  }
  if (vendor_kernels().products) return vendor::multiply(gemm);
  cuda::with_wide_block(gemm.rows, gemm.columns, gemm.batch,
                        [&]<class Tiling>(Tiling) { cuda::multiply<Tiling>(gemm); });
}

}  // namespace limbic::kernels
