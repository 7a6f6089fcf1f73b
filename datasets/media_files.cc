#include "limbic/datasets/media_files.h"

#include <algorithm>
#include <set>

#include "limbic/features/media/probe.h"
#include "limbic/features/natural_order.h"

namespace limbic {
namespace {

namespace fs = std::filesystem;

class Walk {
 public:
  explicit Walk(const Path& root) : root_(root) { enter({}); }

  std::vector<Path> files;

 private:
  void enter(const Path& inside) {
    constexpr Index most_entries = 2'000'000;
    const Path folder = root_ / inside;
    std::error_code error;
    if (!entered_.insert(fs::canonical(folder, error)).second) return;
    std::vector<std::pair<std::string, bool>> entries;  // the name, and whether it is a folder's
    for (fs::directory_iterator next(folder, error); !error && next != fs::end(next); next.increment(error)) {
      if (++seen_ > most_entries) throw FileError(root_, "holds over {} files, the limit for a corpus", most_entries);
      std::error_code broken_link;
      if (!is_clutter(next->path())) entries.emplace_back(next->path().filename(), next->is_directory(broken_link));
    }
    if (error) throw FileError(folder, "cannot read it: {}", error.message());
    std::ranges::sort(entries, [](const auto& a, const auto& b) { return natural_less(a.first, b.first); });
    for (const auto& [name, is_folder] : entries) {
      if (is_folder) {
        enter(inside / name);
      } else if (media_kind(name) != MediaKind::other) {
        files.push_back(inside / name);
      }
    }
  }

  Path root_;
  std::set<Path> entered_;
  Index seen_ = 0;
};

}  // namespace

bool is_clutter(const Path& name) {
  const std::string text = name.filename().string();
  return text.starts_with('.') || text == "__MACOSX" || text == "$RECYCLE.BIN" || text == "System Volume Information" ||
         text == "lost+found" || text == "@eaDir";
}

std::vector<Path> media_files_below(const Path& folder) { return Walk(folder).files; }

}  // namespace limbic
