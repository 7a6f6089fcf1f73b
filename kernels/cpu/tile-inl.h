// The one micro-kernel under matrix products, convolution and recurrence. Included after lanes-inl.h, in a file that
// includes <algorithm>, <array>, <utility> and gemm.h.

// The largest tile whose sums, a row of b and a value of a fit in the vector registers: 32 of them with AVX-512 or
// NEON, 16 otherwise.
inline constexpr int tile_rows = 6;
inline constexpr int tile_vectors = HWY_ARCH_ARM_A64 || lane_count == 16 ? 4 : 2;
/// The columns of a full tile. Right-hand matrices are read in panels this wide.
inline constexpr Index panel_width = tile_vectors * lane_count;

/// A block of Rows x Vectors sums that stays in registers. Each loaded value then serves several multiply-adds, which
/// is what lets the arithmetic units run ahead of memory.
template <int Rows, int Vectors>
struct Tile {
  Lanes sums[Rows][Vectors];

  /// Calls visit(sum, row, first column) on each vector. Unrolled, or the sums would have to live in memory.
  template <class Visit>
  HWY_INLINE void for_each(const Visit& visit) {
#pragma GCC unroll 16
    for (int row = 0; row < Rows; ++row) {
#pragma GCC unroll 4
      for (int vector = 0; vector < Vectors; ++vector) visit(sums[row][vector], row, vector * lane_count);
    }
  }

  /// sums[r][c] += a[r][a_offset + k a_step] * b[k b_step + c], for k in [0, depth).
  /// Each row of a has a pointer of its own, so rows can be matrix rows, image patches or channels.
  HWY_INLINE void accumulate(const std::array<const float*, Rows>& a, Index a_offset, Index a_step, const float* b,
                             Index b_step, Index depth) {
    for (Index k = 0; k < depth; ++k, a_offset += a_step, b += b_step) {
      for_each([&](Lanes& sum, int row, Index column)
                   LIMBIC_INLINE_LAMBDA { sum = hn::MulAdd(splat(a[row][a_offset]), load(b + column), sum); });
    }
  }
};

/// Calls body.operator()<N>() with N = value, which lies in [1, Most]: picks a tile size at run time.
template <int Most, class Body>
HWY_INLINE void with_constant(Index value, const Body& body) {
  if constexpr (Most > 1) {
    if (value < Most) return with_constant<Most - 1>(value, body);
  }
  body.template operator()<Most>();
}

/// Covers `rows` rows of a panel `columns` wide with tiles, calling body.operator()<Rows, Vectors>(first row) on each.
/// The rows are shared out evenly, because a last tile of one or two rows would leave the arithmetic units waiting.
template <class Body>
HWY_INLINE void for_each_tile(Index rows, Index columns, const Body& body) {
  const Index tiles = ceil_div(rows, tile_rows);
  if (tiles == 0) return;
  const Index height = rows / tiles;
  const Index taller_tiles = rows % tiles;
  with_constant<tile_vectors>(ceil_div(columns, lane_count), [&]<int Vectors>() HWY_ATTR {
    for (Index tile = 0; tile < tiles; ++tile) {
      with_constant<tile_rows>(height + (tile < taller_tiles ? 1 : 0), [&]<int Rows>() HWY_ATTR {
        body.template operator()<Rows, Vectors>(tile * height + std::min(tile, taller_tiles));
      });
    }
  });
}

/// The addresses of Rows rows that lie `stride` apart.
template <int Rows>
HWY_INLINE std::array<const float*, Rows> row_pointers(const float* first, Index stride) {
  std::array<const float*, Rows> rows;
  for (int row = 0; row < Rows; ++row) rows[row] = first + row * stride;
  return rows;
}

/// Transposes a square of lane_count vectors. Sorting even and odd elements apart rotates each element's index by one
/// bit, so log2(lane_count) rounds swap its row and column.
HWY_INLINE void transpose(std::array<Lanes, lane_count>& square) {
#if HWY_TARGET != HWY_SCALAR
#pragma GCC unroll 4
  for (Index bit = 1; bit < lane_count; bit *= 2) {
    const std::array<Lanes, lane_count> before = square;
#pragma GCC unroll 8
    for (Index i = 0; i < lane_count / 2; ++i) {
      square[i] = hn::ConcatEven(floats, before[2 * i + 1], before[2 * i]);
      square[i + lane_count / 2] = hn::ConcatOdd(floats, before[2 * i + 1], before[2 * i]);
    }
  }
#else
  (void)square;
#endif
}

/// Copies a matrix into contiguous rows `stride` apart, each padded with zeros to whole vectors.
inline void pack(const Matrix from, Index rows, Index columns, float* to, Index stride) {
  if (from.column_stride == 1) {
    for (Index row = 0; row < rows; ++row) {
      for_each_vector(columns,
                      [&](Index i, Index n) HWY_ATTR { store(load(from.at(row, i), n), to + row * stride + i); });
    }
    return;
  }
  const Index square_rows = from.row_stride == 1 ? rows - rows % lane_count : 0;
  const Index square_columns = columns - columns % lane_count;
  for (Index column = 0; column < square_columns; column += lane_count) {
    for (Index row = 0; row < square_rows; row += lane_count) {
      std::array<Lanes, lane_count> square;
#pragma GCC unroll 16
      for (Index i = 0; i < lane_count; ++i) square[i] = load(from.at(row, column + i));
      transpose(square);
#pragma GCC unroll 16
      for (Index i = 0; i < lane_count; ++i) store(square[i], to + (row + i) * stride + column);
    }
  }
  for (Index row = 0; row < rows; ++row) {
    if (square_columns < columns) store(splat(0), to + row * stride + square_columns);
    for (Index column = row < square_rows ? square_columns : 0; column < columns; ++column) {
      to[row * stride + column] = *from.at(row, column);
    }
  }
}
