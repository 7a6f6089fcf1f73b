#pragma once

#include "limbic/kernels/index.h"

namespace limbic {

/// A view of sequences that lie side by side, such as descriptors over time: a row for each step, a column for each
/// sequence.
template <class Value>
struct Columns {
  Value* values = nullptr;
  Index rows = 0;
  Index columns = 0;
  Index stride = columns;  ///< from one row to the next

  Value* row(Index index) const { return values + index * stride; }
  Columns part(Index first_column, Index count) const { return {values + first_column, rows, count, stride}; }
  Columns top(Index count) const { return {values, count, columns, stride}; }
  operator Columns<const Value>() const { return {values, rows, columns, stride}; }
};

}  // namespace limbic
