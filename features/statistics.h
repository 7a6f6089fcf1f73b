#pragma once

#include <span>
#include <vector>

#include "limbic/features/columns.h"

namespace limbic {

/// What is said about a sequence y[0], ..., y[n-1] in place of its values. All are 0 if it is empty.
struct Statistics {
  double min = 0, max = 0;
  double min_position = 0, max_position = 0;  ///< the first index of each
  double mean = 0;
  double deviation = 0;                                    ///< sqrt(m2), where mk = mean((y - mean)^k)
  double skewness = 0, kurtosis = 0;                       ///< m3 / m2^1.5 and m4 / m2^2; 0 for a constant sequence
  double slope = 0, offset = 0;                            ///< the least-squares line, slope * t + offset
  double line_error_absolute = 0, line_error_squared = 0;  ///< means over the residuals from that line
  /// Quantile p is the sorted sequence at position p (n - 1), interpolated linearly.
  double percentile1 = 0, quartile1 = 0, median = 0, quartile3 = 0, percentile99 = 0;
  double above75 = 0, above90 = 0;  ///< the share of values above min + 0.75 (max - min), and above 0.90
};

/// The statistics of each column, over its first lengths[column] values, which must be finite. A column's results do
/// not depend on the other columns.
std::vector<Statistics> column_statistics(Columns<const float> table, std::span<const Index> lengths);

Statistics statistics_of(std::span<const float> sequence);

}  // namespace limbic
