#include "limbic/datasets/corpus.h"

#include <algorithm>
#include <map>

#include "limbic/datasets/folds.h"
#include "limbic/datasets/layouts/layouts.h"
#include "limbic/datasets/media_files.h"
#include "limbic/datasets/text.h"
#include "limbic/features/media/probe.h"
#include "limbic/features/natural_order.h"

namespace limbic {
namespace {

namespace fs = std::filesystem;

/// Gives names that differ only in case or spaces their commonest spelling, and notes that it did.
void unify_spellings(std::span<std::string* const> names, std::string_view what, std::vector<std::string>& notes) {
  std::map<std::string, Index> uses;
  for (const std::string* name : names) ++uses[*name];
  std::map<std::string, std::vector<std::string>> spellings;
  for (const auto& use : uses) spellings[name_key(use.first)].push_back(use.first);
  std::map<std::string, std::string> chosen;
  for (const auto& [key, group] : spellings) {
    // In a tie the later spelling wins, which is the one in lower case.
    const auto commonest = std::ranges::max(group, {}, [&](const auto& name) { return std::pair(uses[name], name); });
    for (const std::string& name : group) chosen[name] = commonest;
    if (group.size() > 1) notes.push_back(fmt::format("read as one {}: {}", what, listed(group)));
  }
  for (std::string* name : names) *name = chosen[*name];
}

Corpus finish(CorpusDraft draft) {
  Corpus& corpus = draft.corpus;
  std::vector<std::string*> labels;
  std::vector<std::string*> subjects;
  for (std::size_t i = 0; i < corpus.clips.size(); ++i) {
    labels.push_back(&draft.labels[i]);
    subjects.push_back(&corpus.clips[i].subject);
  }
  unify_spellings(labels, "class", corpus.notes);
  unify_spellings(subjects, "subject", corpus.notes);

  std::map<std::string, int> numbers;
  for (const std::string& label : draft.labels) {
    if (numbers.emplace(label, 0).second) corpus.classes.push_back(label);
  }
  std::ranges::sort(corpus.classes, natural_less);
  for (int i = 0; i < std::ssize(corpus.classes); ++i) numbers[corpus.classes[i]] = i;
  for (std::size_t i = 0; i < corpus.clips.size(); ++i) corpus.clips[i].label = numbers[draft.labels[i]];
  return std::move(corpus);
}

/// A file of this lower-case name in the folder, or in folders that merely wrap the corpus. Empty if there is none.
Path find_at_top(Path folder, std::string_view name) {
  constexpr int most_wrappers = 8;
  for (int depth = 0; depth <= most_wrappers; ++depth) {
    std::vector<Path> folders;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
      if (entry.is_directory(ignored)) {
        if (!is_clutter(entry.path())) folders.push_back(entry.path());
      } else if (case_folded(entry.path().filename().string()) == name) {
        return entry.path();
      }
    }
    if (folders.size() != 1) break;
    folder = folders[0];
  }
  return {};
}

CorpusDraft read_folder(const Path& folder) {
  if (const Path manifest = find_at_top(folder, "manifest.csv"); !manifest.empty()) return read_manifest(manifest);
  const std::vector<Path> files = media_files_below(folder);
  if (files.empty()) throw FileError(folder, "holds no sound, video or image files, and no manifest.csv");
  std::optional<CorpusDraft> published = read_published_corpus(folder, files);
  return published ? std::move(*published) : read_class_folders(folder, files);
}

}  // namespace

std::string to_string(const UnusableFile& file) {
  const bool is_named = file.cause.find('"' + file.name + '"') != std::string::npos;
  return is_named ? file.cause : file.name + ": " + file.cause;
}

Corpus read_corpus(const Path& location) {
  std::error_code error;
  const fs::file_status status = fs::status(location, error);
  if (status.type() == fs::file_type::not_found) throw FileError(location, "no such file or folder");
  const bool is_folder = fs::is_directory(status);
  if (!is_folder && media_kind(location) != MediaKind::other) {
    throw FileError(location, "is one recording, but a corpus is a folder or a CSV manifest");
  }
  Corpus corpus = finish(is_folder ? read_folder(location) : read_manifest(location));
  corpus.location = location;
  corpus.generated = is_folder ? !find_at_top(location, "generated.txt").empty()
                               : fs::exists(location.parent_path() / "GENERATED.txt", error);
  return corpus;
}

std::string describe(const Corpus& corpus) {
  const Index subjects = std::ssize(subjects_of(corpus.clips));
  return fmt::format("{} ({}{}): {}, {}, {}", corpus.location.string(), corpus.layout,
                     corpus.generated ? "; generated data, not recordings of people" : "",
                     counted(std::ssize(corpus.clips), "clip"), counted(std::ssize(corpus.classes), "class"),
                     subjects > 0 ? counted(subjects, "subject") : "no subject ids");
}

}  // namespace limbic
