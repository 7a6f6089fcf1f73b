#include "limbic/datasets/csv.h"

#include <algorithm>

#include "limbic/datasets/text.h"

namespace limbic {
namespace {

using Fields = std::vector<std::string>;

/// Takes one record off the front of `text` (RFC 4180, but with spaces allowed before a quote). Nothing if a quote is
/// never closed.
std::optional<Fields> take_record(std::string_view& text, char separator) {
  Fields fields(1);
  bool quoted = false;
  bool at_start = true;  // of a field: only there does a quote open
  std::size_t i = 0;
  for (; i < text.size() && (quoted || text[i] != '\n'); ++i) {
    const char letter = text[i];
    if (letter == '"' && quoted && text.substr(i).starts_with("\"\"")) {
      fields.back() += text[i++];
    } else if (letter == '"' && (quoted || at_start)) {
      quoted = !quoted;
    } else if (letter == separator && !quoted) {
      fields.emplace_back();
      at_start = true;
      continue;
    } else {
      fields.back() += letter;
    }
    at_start = at_start && letter == ' ';
  }
  if (quoted) return std::nullopt;
  text.remove_prefix(std::min(i + 1, text.size()));
  for (std::string& field : fields) field = trimmed(field);
  return fields;
}

Fields as_columns(Fields fields) {
  for (std::string& field : fields) field = name_key(field);
  return fields;
}

}  // namespace

CsvTable::CsvTable(const Path& file, std::span<const std::string> required) : file_(file) {
  const std::string contents = read_text(file);
  if (contents.find('\0') != contents.npos) throw FileError(file, "is not text: save it as CSV in UTF-8");
  std::string_view text = contents;
  Index line = 1;
  read_header(text, line, required);
  while (!text.empty()) {
    const std::string_view before = text;
    std::optional<Fields> fields = take_record(text, separator_);
    if (!fields) throw error(line, "a quote is never closed");
    add({line, std::move(*fields)});
    line += std::ranges::count(before.substr(0, before.size() - text.size()), '\n');
  }
}

void CsvTable::read_header(std::string_view& text, Index& line, std::span<const std::string> required) {
  constexpr Index most_lines = 200;
  for (; !text.empty() && line <= most_lines && header_line_ == 0; ++line) {
    const std::string_view candidate = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(candidate.size() + 1, text.size()));
    for (const char separator : {',', ';', '\t', '|'}) {
      std::string_view rest = candidate;
      const Fields columns = as_columns(take_record(rest, separator).value_or(Fields{}));
      if (std::ranges::all_of(required, [&](const auto& name) { return std::ranges::count(columns, name) > 0; })) {
        columns_ = columns;
        separator_ = separator;
        header_line_ = line;
      }
    }
  }
  if (header_line_ == 0) throw FileError(file_, "has no header line with the columns {}", listed(required));
}

void CsvTable::add(Row row) {
  Fields& fields = row.fields;
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  if (fields.empty() || fields[0].starts_with("# ") || (fields.size() == 1 && fields[0].starts_with('#'))) return;
  if (fields.size() > columns_.size()) {
    throw error(row.line, fmt::format("{} fields, but the header has {} (a field with '{}' in it needs quotes)",
                                      fields.size(), columns_.size(), separator_));
  }
  fields.resize(columns_.size());
  if (name_key(fields[0]) == columns_[0] && as_columns(fields) == columns_) return;
  rows_.push_back(std::move(row));
}

const std::string& CsvTable::field(const Row& row, std::string_view column) const {
  static const std::string none;
  const auto found = std::ranges::find(columns_, column);
  if (found == columns_.end()) return none;
  if (std::find(found + 1, columns_.end(), column) != columns_.end()) {
    throw error(header_line_, fmt::format("two columns are named {}", column));
  }
  const std::string& text = row.fields[found - columns_.begin()];
  if (text.find(replacement_character) != text.npos) {
    throw error(row.line, fmt::format("the {} \"{}\" is not UTF-8: save the file as CSV in UTF-8", column, text));
  }
  return text;
}

Error CsvTable::error(Index line, std::string_view cause) const {
  return Error("{} line {}: {}", file_.string(), line, cause);
}

}  // namespace limbic
