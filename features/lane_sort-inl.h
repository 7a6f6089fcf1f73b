// Sorts each lane of [rows, lane_count] with a bitonic network: its comparisons do not depend on the values, so all
// lanes make them together. Rows past the end count as infinite, which makes comparisons with them needless.
// Included after kernels/cpu/lanes-inl.h.

/// This many rows fit in registers. The number of rows must be a multiple of it.
inline constexpr Index sort_tile = 8;

HWY_INLINE void order(Lanes& low, Lanes& high) {
  const Lanes least = hn::Min(low, high);
  high = hn::Max(low, high);
  low = least;
}

HWY_INLINE void order_rows(float* rows, Index low, Index high) {
  const Lanes a = load(rows + low * lane_count);
  const Lanes b = load(rows + high * lane_count);
  store(hn::Min(a, b), rows + low * lane_count);
  store(hn::Max(a, b), rows + high * lane_count);
}

/// Steps of the network on a tile of rows that are `distance` apart. For each of `partners`, row i of the tile meets
/// row i ^ partner.
template <int... partners>
HWY_INLINE void order_tile(float* rows, Index distance = 1) {
  Lanes tile[sort_tile];
  for (int i = 0; i < sort_tile; ++i) tile[i] = load(rows + i * distance * lane_count);
  const auto step = [&](int partner) HWY_ATTR {
    for (int i = 0; i < sort_tile; ++i) {
      if (i < (i ^ partner)) order(tile[i], tile[i ^ partner]);
    }
  };
  (step(partners), ...);
  for (int i = 0; i < sort_tile; ++i) store(tile[i], rows + i * distance * lane_count);
}

/// Sorts `size` rows, a power of two, that rise and then fall. Only the first `count` exist.
inline void sort_bitonic(float* rows, Index size, Index count) {
  if (size == sort_tile) return order_tile<4, 2, 1>(rows);
  const Index half = size / 2, eighth = size / sort_tile;
  if (count == size && eighth >= sort_tile) {  // three halvings in one pass over memory
    for (Index i = 0; i < eighth; ++i) order_tile<4, 2, 1>(rows + i * lane_count, eighth);
    for (Index i = 0; i < size; i += eighth) sort_bitonic(rows + i * lane_count, eighth, eighth);
    return;
  }
  for (Index i = half; i < count; ++i) order_rows(rows, i - half, i);
  sort_bitonic(rows, half, std::min(half, count));
  if (count > half) sort_bitonic(rows + half * lane_count, half, count - half);
}

inline void sort_lanes(float* rows, Index count) {
  if (count == sort_tile) return order_tile<1, 3, 1, 7, 2, 1>(rows);
  const auto half = static_cast<Index>(std::bit_ceil<std::uint64_t>(count) / 2);
  float* upper = rows + half * lane_count;
  sort_lanes(rows, half);
  sort_lanes(upper, count - half);
  // Against its mirror image in the other half, each half becomes bitonic, and the lower one gets the lower values.
  for (Index i = half; i < count; ++i) order_rows(rows, 2 * half - 1 - i, i);
  sort_bitonic(rows, half, half);
  sort_bitonic(upper, half, count - half);
}
