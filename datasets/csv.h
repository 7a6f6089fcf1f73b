#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "limbic/kernels/index.h"
#include "limbic/tensor/files.h"

namespace limbic {

/// A table as people save it: fields are split at commas, semicolons, tabs or bars, whichever the header uses, and
/// may be quoted. Lines above the header, blank rows, repeats of the header and lines of "# comment" are passed over.
class CsvTable {
 public:
  struct Row {
    Index line = 0;                   ///< in the file, from 1
    std::vector<std::string> fields;  ///< trimmed; one for each column
  };

  /// The header is the first line that has all the `required` columns, which are given in lower case.
  CsvTable(const Path& file, std::span<const std::string> required);

  char separator() const { return separator_; }
  /// In lower case, without spaces.
  const std::vector<std::string>& columns() const { return columns_; }
  const std::vector<Row>& rows() const { return rows_; }

  /// Empty if there is no such column. Throws if there are two, or if the field was not valid text.
  const std::string& field(const Row& row, std::string_view column) const;

  /// "FILE line N: CAUSE"
  Error error(Index line, std::string_view cause) const;

 private:
  void read_header(std::string_view& text, Index& line, std::span<const std::string> required);
  void add(Row row);

  Path file_;
  char separator_ = ',';
  Index header_line_ = 0;
  std::vector<std::string> columns_;
  std::vector<Row> rows_;
};

}  // namespace limbic
