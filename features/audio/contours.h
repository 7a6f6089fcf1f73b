#pragma once

#include "limbic/features/columns.h"

namespace limbic {

// Filters along time, on contours that lie side by side. Before its first row and after its last, the input repeats
// that row. The output has the same columns, and any number of rows.

/// out[t] = (y[t-1] + y[t] + y[t+1]) / 3
void moving_average(Columns<const float> y, Columns<float> out);

/// The slope of a line through five rows: out[t] = sum_{i = 1, 2} i (y[t+i] - y[t-i]) / 10
void deltas(Columns<const float> y, Columns<float> out);

// The same for contours in which 0 means "no value", such as F0.

/// 0 where y[t] is, and otherwise the mean of the values among the three.
void moving_average_of_nonzero(Columns<const float> y, Columns<float> out);

/// Sums only the i for which both values exist. As in IS10, the divisor starts at 10 and grows by i^2 with every term,
/// through all columns and rows, so these deltas shrink as time goes on.
void deltas_of_nonzero(Columns<const float> y, Columns<float> out);

}  // namespace limbic
