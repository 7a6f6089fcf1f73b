#include "limbic/features/statistics.h"

#include <hwy/cache_control.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "limbic/kernels/cpu/scratch.h"
#include "limbic/kernels/error.h"
#include "limbic/kernels/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "limbic/features/statistics.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace limbic::HWY_NAMESPACE {
namespace {

#include "limbic/kernels/cpu/lanes-inl.h"
// After the vector of floats:
#include "limbic/features/doubles-inl.h"

#include "limbic/features/lane_sort-inl.h"

// Each lane has one sequence. A block is [rows, lane_count], and infinite past the end of each sequence.

constexpr float past_the_end = std::numeric_limits<float>::infinity();

HWY_INLINE void set_field(Statistics* results, double Statistics::* field, Doubles values) {
  double lanes[double_count];
  store(values, lanes);
  for (Index lane = 0; lane < double_count; ++lane) results[lane].*field = lanes[lane];
}

/// Everything but the quantiles, for double_count lanes of a block. Sums are in float64, and of differences from the
/// first value, so that long, offset and constant sequences all come out right.
void find_moments(const float* block, Index rows, const float* lengths, Statistics* results) {
  const Doubles zero = splat_double(0), one = splat_double(1);
  const Doubles n = load_widened(lengths);
  const Doubles middle = (n - one) * splat_double(0.5);
  const Doubles first = load_widened(block);

  Doubles min = first, max = first, min_position = zero, max_position = zero, sum = zero, moment = zero, t = zero;
  for (Index row = 0; row < rows; ++row, t += one) {
    const Doubles y = hn::IfThenElse(t < n, load_widened(block + row * lane_count), first);
    min_position = hn::IfThenElse(y < min, t, min_position);
    max_position = hn::IfThenElse(y > max, t, max_position);
    min = hn::Min(min, y);
    max = hn::Max(max, y);
    sum += y - first;
    moment = hn::MulAdd(t - middle, y - first, moment);
  }
  const Doubles mean = first + sum / n;
  // slope = sum (t - middle) y / sum (t - middle)^2
  const Doubles slope = hn::IfThenElseZero(n > one, moment * splat_double(12) / (n * (n * n - one)));
  const Doubles level75 = min + splat_double(0.75) * (max - min);
  const Doubles level90 = min + splat_double(0.90) * (max - min);

  Doubles m2 = zero, m3 = zero, m4 = zero, absolute = zero, squared = zero, above75 = zero, above90 = zero;
  t = zero;
  for (Index row = 0; row < rows; ++row, t += one) {
    const auto inside = t < n;
    const Doubles y = hn::IfThenElse(inside, load_widened(block + row * lane_count), min);
    const Doubles centred = hn::IfThenElseZero(inside, y - mean);
    const Doubles residual = hn::IfThenElseZero(inside, hn::NegMulAdd(slope, t - middle, centred));
    const Doubles square = centred * centred;
    m2 += square;
    m3 = hn::MulAdd(square, centred, m3);
    m4 = hn::MulAdd(square, square, m4);
    absolute += hn::Abs(residual);
    squared = hn::MulAdd(residual, residual, squared);
    above75 = hn::IfThenElse(y > level75, above75 + one, above75);
    above90 = hn::IfThenElse(y > level90, above90 + one, above90);
  }
  const Doubles deviation = hn::Sqrt(m2 / n);

  set_field(results, &Statistics::min, min);
  set_field(results, &Statistics::max, max);
  set_field(results, &Statistics::min_position, min_position);
  set_field(results, &Statistics::max_position, max_position);
  set_field(results, &Statistics::mean, mean);
  set_field(results, &Statistics::deviation, deviation);
  set_field(results, &Statistics::skewness, hn::IfThenElseZero(m2 > zero, m3 / (m2 * deviation)));
  set_field(results, &Statistics::kurtosis, hn::IfThenElseZero(m2 > zero, m4 * n / (m2 * m2)));
  set_field(results, &Statistics::slope, slope);
  set_field(results, &Statistics::offset, mean - slope * middle);
  set_field(results, &Statistics::line_error_absolute, absolute / n);
  set_field(results, &Statistics::line_error_squared, squared / n);
  set_field(results, &Statistics::above75, above75 / n);
  set_field(results, &Statistics::above90, above90 / n);
}

void read_quantiles(const float* sorted_lane, Index length, Statistics& result) {
  const auto quantile = [&](double p) {
    const double position = p * (length - 1);
    const auto below = static_cast<Index>(position);
    const double low = sorted_lane[below * lane_count];
    const double high = sorted_lane[std::min(below + 1, length - 1) * lane_count];
    return low + (position - below) * (high - low);
  };
  result.percentile1 = quantile(0.01);
  result.quartile1 = quantile(0.25);
  result.median = quantile(0.5);
  result.quartile3 = quantile(0.75);
  result.percentile99 = quantile(0.99);
}

/// For a table of at most lane_count columns.
void summarise_block(Columns<const float> table, const Index* lengths, Statistics* results) {
  const Index rows = *std::max_element(lengths, lengths + table.columns);
  if (rows == 0) return;
  float lane_lengths[lane_count] = {};
  std::copy_n(lengths, table.columns, lane_lengths);

  const Index padded_rows = round_up(rows, sort_tile);
  const Scratch<> scratch(padded_rows * lane_count);
  float* block = scratch.data();
  for (Index row = 0; row < padded_rows; ++row) {
    // The hardware does not foresee reads that are a wide row apart.
    hwy::Prefetch(table.row(std::min(row + 32, rows - 1)) + table.columns - 1);
    const Lanes values = load(table.row(std::min(row, rows - 1)), table.columns);
    store(hn::IfThenElse(splat(row) < load(lane_lengths), values, splat(past_the_end)), block + row * lane_count);
  }

  Statistics lanes[lane_count];
  for (Index lane = 0; lane < table.columns; lane += double_count) {
    find_moments(block + lane, rows, lane_lengths + lane, lanes + lane);
  }
  sort_lanes(block, padded_rows);
  for (Index lane = 0; lane < table.columns; ++lane) {
    if (lengths[lane] == 0) continue;
    results[lane] = lanes[lane];
    read_quantiles(block + lane, lengths[lane], results[lane]);
  }
}

void summarise_columns(Columns<const float> table, const Index* lengths, Statistics* results) {
  constexpr Index rows_worth_a_thread = 2048;
  const Index grain = ceil_div(rows_worth_a_thread, table.rows + 1);
  parallel_for(ceil_div(table.columns, lane_count), grain, [&](Index begin, Index end) HWY_ATTR {
    for (Index first = begin * lane_count; first < end * lane_count; first += lane_count) {
      summarise_block(table.part(first, std::min(lane_count, table.columns - first)), lengths + first, results + first);
    }
  });
}

}  // namespace
}  // namespace limbic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace limbic {

HWY_EXPORT(summarise_columns);

std::vector<Statistics> column_statistics(Columns<const float> table, std::span<const Index> lengths) {
  constexpr Index most_rows = Index{1} << std::numeric_limits<float>::digits;  // lanes count them in float32
  if (table.rows > most_rows) throw Error("column_statistics: {} rows, but the limit is {}", table.rows, most_rows);
  const auto fits = [&](Index length) { return length >= 0 && length <= table.rows; };
  if (std::ssize(lengths) != table.columns || !std::ranges::all_of(lengths, fits)) {
    throw Error("column_statistics: each of {} columns needs a length from 0 to {}", table.columns, table.rows);
  }
  std::vector<Statistics> results(table.columns);
  HWY_DYNAMIC_DISPATCH(summarise_columns)(table, lengths.data(), results.data());
  return results;
}

Statistics statistics_of(std::span<const float> sequence) {
  const Index length = std::ssize(sequence);
  return column_statistics({.values = sequence.data(), .rows = length, .columns = 1}, {&length, 1}).front();
}

}  // namespace limbic
#endif
