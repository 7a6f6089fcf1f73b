#include <algorithm>
#include <charconv>
#include <map>

#include "limbic/datasets/csv.h"
#include "limbic/datasets/layouts/layouts.h"
#include "limbic/datasets/text.h"

namespace limbic {
namespace {

namespace fs = std::filesystem;

/// Finds files as Windows and macOS would, where the manifest may have been written: \ parts folders too, and letter
/// case does not count. A name that exists as it is written always wins.
class FileFinder {
 public:
  explicit FileFinder(Path folder) : folder_(std::move(folder)) {}

  std::optional<Path> find(std::string name) {
    if (exists(folder_ / name)) return folder_ / name;
    std::ranges::replace(name, '\\', '/');
    Path path = folder_;
    for (const Path& part : Path(name)) {
      if (exists(path / part)) {
        path /= part;
        continue;
      }
      const Names& names = names_in(path);
      const std::string key = case_folded(part.string());
      if (names.count(key) != 1) return std::nullopt;
      path /= names.find(key)->second;
    }
    return path;
  }

 private:
  using Names = std::multimap<std::string, Path>;  // by their case-folded form

  static bool exists(const Path& path) {
    std::error_code ignored;
    return fs::exists(path, ignored);
  }

  const Names& names_in(const Path& folder) {
    const auto [listing, is_new] = listings_.try_emplace(folder);
    if (!is_new) return listing->second;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder / ".", ignored)) {
      listing->second.emplace(case_folded(entry.path().filename().string()), entry.path().filename());
    }
    return listing->second;
  }

  Path folder_;
  std::map<Path, Names> listings_;
};

/// Reads the start and end columns: seconds ("75.5", "75,5"), or minutes and hours too ("1:15.5", "0:01:15.5").
class SpanReader {
 public:
  explicit SpanReader(const CsvTable& table) : table_(table) {}

  TimeSpan read(const CsvTable::Row& row) {
    TimeSpan span;
    span.start = seconds(row, "start").value_or(span.start);
    span.end = seconds(row, "end").value_or(span.end);
    if (span.end <= span.start) {
      throw table_.error(row.line, fmt::format("the end ({} s) is not after the start ({} s)", span.end, span.start));
    }
    return span;
  }

 private:
  std::optional<double> seconds(const CsvTable::Row& row, std::string_view column) {
    const std::string& field = table_.field(row, column);
    if (field.empty()) return std::nullopt;
    const auto refuse = [&](std::string_view cause) {
      return table_.error(row.line, fmt::format("the {} \"{}\" {}", column, field, cause));
    };
    if (may_group_thousands(field)) throw refuse("is ambiguous: write times with a decimal point and no other marks");
    std::string text = field.substr(field.starts_with('+') ? 1 : 0);
    std::ranges::replace(text, ',', '.');

    constexpr double limit = 1e7;  // 115 days
    const char* end = text.data() + text.size();
    double total = 0;
    for (const char* next = text.data();;) {
      double part = 0;
      const auto [stop, error] = std::from_chars(next, end, part);
      total = total * 60 + part;
      const bool in_range = part >= 0 && total < limit;  // which NaN is not
      if (error != std::errc() || !in_range || (stop != end && *stop != ':')) {
        throw refuse("is not a time in seconds, such as 75.5 or 1:15.5");
      }
      if (stop == end) return total;
      next = stop + 1;
    }
  }

  /// In "1,250" the mark is decimal unless the file gives a reason to doubt it: it parts fields with that mark, or
  /// other times have the other mark.
  bool may_group_thousands(const std::string& field) {
    const std::size_t at = field.find_last_of(".,");
    if (at == field.npos || field.find(':') != field.npos) return false;
    const int mark = field[at] == ',' ? 1 : 0;
    const bool could_group = field.size() - at == 4 && at >= 1 && at <= 3 && field[0] != '0';
    seen_[mark] = true;
    could_group_[mark] = could_group_[mark] || could_group;
    if (could_group && field[at] == table_.separator()) return true;
    return (could_group_[0] && seen_[1]) || (could_group_[1] && seen_[0]);
  }

  const CsvTable& table_;
  bool seen_[2] = {};  // point, comma
  bool could_group_[2] = {};
};

std::string clip_name(std::string path, const TimeSpan& span) {
  std::ranges::replace(path, '\\', '/');
  if (span.end != TimeSpan().end) return fmt::format("{} [{} s to {} s]", path, span.start, span.end);
  return span.start > 0 ? fmt::format("{} [from {} s]", path, span.start) : path;
}

}  // namespace

CorpusDraft read_manifest(const Path& manifest) {
  const std::vector<std::string> required = {"path", "label"};
  const CsvTable table(manifest, required);
  if (table.rows().empty()) throw FileError(manifest, "lists no clips");
  FileFinder finder(manifest.parent_path());
  SpanReader spans(table);
  CorpusDraft draft{{.layout = "manifest"}};
  for (const CsvTable::Row& row : table.rows()) {
    const std::string& path = table.field(row, "path");
    const std::string& label = table.field(row, "label");
    if (path.empty()) throw table.error(row.line, "the path is empty");
    const TimeSpan span = spans.read(row);
    const auto leave_out = [&](const std::string& cause) {
      draft.corpus.unusable.push_back({path, table.error(row.line, cause).what()});
    };
    if (const std::optional<Path> file = finder.find(path); !file) {
      leave_out(fmt::format("no file \"{}\" (paths are relative to the manifest)", path));
    } else if (label.empty()) {
      leave_out(fmt::format("\"{}\" has no label", path));
    } else {
      draft.add({.name = clip_name(path, span), .source = {*file, span}, .subject = table.field(row, "subject")},
                label);
    }
  }

  std::vector<std::string> unused = table.columns();
  for (const char* known : {"path", "label", "subject", "start", "end", ""}) std::erase(unused, known);
  if (!unused.empty()) draft.corpus.notes.push_back("columns of the manifest that are not used: " + listed(unused));
  return draft;
}

}  // namespace limbic
