#include "limbic/features/feature_table.h"

#include <algorithm>
#include <bit>
#include <cctype>
#include <charconv>

#include "limbic/features/csv_text.h"
#include "limbic/kernels/parallel.h"

namespace limbic {
namespace {

enum class Format { csv, arff, npy };

Format format_of(const Path& file) {
  std::string extension = file.extension().string();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  if (extension == ".csv") return Format::csv;
  if (extension == ".arff") return Format::arff;
  if (extension == ".npy") return Format::npy;
  throw UsageError("{}: the name of a feature table must end in .csv, .arff or .npy", file.string());
}

/// In single quotes, with Weka's backslash escapes.
std::string arff_string(std::string_view text) {
  constexpr std::string_view special = "\\'\"%\n\r\t";
  constexpr std::string_view escaped = "\\'\"%nrt";
  std::string quoted = "'";
  for (const char letter : text) {
    const std::size_t at = special.find(letter);
    if (at != special.npos) quoted += '\\';
    quoted += at == special.npos ? letter : escaped[at];
  }
  return quoted + "'";
}

/// NPY 1.0: a magic string, the length of the description, and the description, padded so that the data is aligned.
std::string npy_header(Index rows, Index columns) {
  constexpr std::string_view magic("\x93NUMPY\x01\x00", 8);
  constexpr int length = 128 - magic.size() - 2;
  const std::string description = fmt::format("{{'descr': '{}f4', 'fortran_order': False, 'shape': ({}, {}), }}",
                                              std::endian::native == std::endian::little ? '<' : '>', rows, columns);
  return fmt::format("{}{:c}{:c}{:<{}}\n", magic, length, 0, description, length - 1);
}

/// Appends a comma and the shortest text that reads back as the same number.
template <class Number>
void append_number(std::string& line, Number number) {
  char text[32] = {','};
  line.append(text, std::to_chars(text + 1, std::end(text), number).ptr - text);
}

}  // namespace

FeatureTable::FeatureTable(std::vector<std::string> names) : names_(std::move(names)) {}

void FeatureTable::add(const std::string& file, std::span<const float> values) { add_rows(file, 1, values, false); }

void FeatureTable::add(const std::string& file, std::span<const TimeSpan> windows, std::span<const float> values) {
  add_rows(file, std::ssize(windows), values, true);
  windows_.insert(windows_.end(), windows.begin(), windows.end());
}

void FeatureTable::add_rows(const std::string& file, Index count, std::span<const float> values, bool are_windows) {
  if (std::ssize(values) != count * std::ssize(names_)) {
    throw Error("FeatureTable: {} values do not make {} rows of {} features", values.size(), count, names_.size());
  }
  if (!files_.empty() && are_windows == windows_.empty()) {
    throw Error("FeatureTable: rows of whole files and rows of windows cannot share a table");
  }
  files_.insert(files_.end(), count, file);
  values_.insert(values_.end(), values.begin(), values.end());
}

void FeatureTable::check_extension(const Path& file) { format_of(file); }

void FeatureTable::save(const Path& file) const {
  const Format format = format_of(file);
  AtomicFile out(file);
  switch (format) {
    case Format::csv:
      out.write(csv_header());
      write_rows(out, csv_field);
      break;
    case Format::arff:
      out.write(arff_header());
      write_rows(out, arff_string);
      break;
    case Format::npy:
      out.write(npy_header(row_count(), std::ssize(names_)));
      out.write({reinterpret_cast<const char*>(values_.data()), values_.size() * sizeof(float)});
      break;
  }
  out.commit();
}

std::string FeatureTable::csv_header() const {
  std::string header = windows_.empty() ? "file" : "file,start,end";
  for (const std::string& name : names_) header += ',' + csv_field(name);
  return header + '\n';
}

std::string FeatureTable::arff_header() const {
  std::string header = "@relation features\n\n@attribute file string\n";
  if (!windows_.empty()) header += "@attribute start numeric\n@attribute end numeric\n";
  for (const std::string& name : names_) header += fmt::format("@attribute {} numeric\n", arff_string(name));
  return header + "\n@data\n";
}

/// Printing the numbers takes about as long as computing them, so threads share it, a block of lines at a time.
void FeatureTable::write_rows(AtomicFile& out, Quote quote) const {
  constexpr Index block_values = 1 << 18;
  const Index columns = std::ssize(names_);
  std::vector<std::string> lines(std::min(row_count(), ceil_div(block_values, columns + 1)));
  std::string block;
  for (Index first = 0; first < row_count(); first += std::ssize(lines)) {
    const Index count = std::min<Index>(std::ssize(lines), row_count() - first);
    parallel_for(count, 8, [&](Index begin, Index end) {
      for (Index row = first + begin; row < first + end; ++row) {
        std::string& line = lines[row - first];
        line.clear();
        line += quote(files_[row]);
        if (!windows_.empty()) {
          append_number(line, windows_[row].start);
          append_number(line, windows_[row].end);
        }
        for (Index column = 0; column < columns; ++column) append_number(line, values_[row * columns + column]);
        line += '\n';
      }
    });
    block.clear();
    for (Index i = 0; i < count; ++i) block += lines[i];
    out.write(block);
  }
}

}  // namespace limbic
