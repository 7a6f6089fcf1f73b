#pragma once

#include <span>
#include <string>
#include <vector>

#include "limbic/features/recording.h"
#include "limbic/tensor/files.h"

namespace limbic {

/// Rows of named features: one for each file, or one for each window of each file.
class FeatureTable {
 public:
  explicit FeatureTable(std::vector<std::string> names);

  /// Adds the row of a whole file. values: [names].
  void add(const std::string& file, std::span<const float> values);
  /// Adds a row for each window, with its start and end. values: [windows, names]. A table holds one kind of row.
  void add(const std::string& file, std::span<const TimeSpan> windows, std::span<const float> values);

  Index row_count() const { return std::ssize(files_); }

  /// Writes atomically, in the format that the extension names in any letter case:
  ///   .csv, .arff   the columns file, then start and end if rows are windows, then the features
  ///   .npy          the features alone, as float32 [rows, names]
  void save(const Path& file) const;

  /// Throws the UsageError that save() would for an unknown extension, so that a caller can ask before its work.
  static void check_extension(const Path& file);

 private:
  using Quote = std::string (*)(std::string_view);

  void add_rows(const std::string& file, Index count, std::span<const float> values, bool are_windows);
  std::string csv_header() const;
  std::string arff_header() const;
  void write_rows(AtomicFile& out, Quote quote) const;

  std::vector<std::string> names_;
  std::vector<std::string> files_;  // [rows]
  std::vector<TimeSpan> windows_;   // [rows], or empty
  std::vector<float> values_;       // [rows, names]
};

}  // namespace limbic
