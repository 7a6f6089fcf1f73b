#include <algorithm>
#include <map>
#include <set>

#include "limbic/datasets/emotion_names.h"
#include "limbic/datasets/layouts/layouts.h"
#include "limbic/datasets/text.h"
#include "limbic/features/media/probe.h"

namespace limbic {
namespace {

Index depth_of(const Path& file) { return std::distance(file.begin(), file.end()); }
std::string part_of(const Path& file, Index level) { return std::next(file.begin(), level)->string(); }
bool is_image(const Path& file) { return media_kind(file) == MediaKind::image; }

/// The names of the folders at one level of the files' paths.
std::set<std::string> folders_at(Index level, std::span<const Path> files) {
  std::set<std::string> names;
  for (const Path& file : files) {
    if (depth_of(file) > level + 1) names.insert(part_of(file, level));
  }
  return names;
}

/// The level of the class folders: below any lone folders that merely wrap them.
Index class_level(std::span<const Path> files) {
  for (Index level = 0;; ++level) {
    const std::set<std::string> names = folders_at(level, files);
    if (names.size() != 1 || emotion_noun(*names.begin()) || folders_at(level + 1, files).empty()) return level;
  }
}

/// Refuses folders that are plainly not classes, since training on them would seem to work.
void check_class_folders(const Path& folder, std::span<const Path> files, Index level) {
  const std::set<std::string> upper = folders_at(level, files);
  std::set<std::string> emotions_below = folders_at(level + 1, files);
  std::erase_if(emotions_below, [](const std::string& name) { return !emotion_noun(name); });
  if (upper.empty()) {
    throw FileError(folder,
                    "its files have no labels. Sort them into a folder per class, or list them in a manifest.csv with "
                    "the columns path, label and subject");
  }
  const std::vector<std::string> names(upper.begin(), upper.end());
  const std::set<std::string> splits = {"train", "training", "test", "testing", "val", "valid", "validation", "dev"};
  if (std::ranges::all_of(names, [&](const std::string& name) { return splits.contains(name_key(name)); })) {
    throw FileError(folder, "its folders ({}) are parts of a corpus, not classes: name one of them", listed(names));
  }
  // Folders that group emotions, such as positive/happy and negative/sad, are classes: no emotion is in two of them.
  std::map<std::string, std::string> home;
  for (const Path& file : files) {
    if (depth_of(file) <= level + 2 || !emotions_below.contains(part_of(file, level + 1))) continue;
    const std::string above = part_of(file, level);
    if (home.try_emplace(part_of(file, level + 1), above).first->second != above && !emotion_noun(above)) {
      throw FileError(folder,
                      "its folders ({}) each hold folders of emotions, so it is unclear which are the classes. List "
                      "the files in a manifest.csv with the columns path, label and subject",
                      listed(names, 4));
    }
  }
}

}  // namespace

CorpusDraft read_class_folders(const Path& folder, std::span<const Path> all_files) {
  // In a corpus of sound or video, an image beside the recordings or at the top is a cover or a figure, not a clip.
  std::set<Path> with_recordings;
  for (const Path& file : all_files) {
    if (!is_image(file)) with_recordings.insert(file.parent_path());
  }
  std::vector<Path> files;
  std::ranges::copy_if(all_files, std::back_inserter(files), [&](const Path& file) {
    const Path parent = file.parent_path();
    return !is_image(file) || with_recordings.empty() || (!with_recordings.contains(parent) && !parent.empty());
  });

  const Index level = class_level(files);
  check_class_folders(folder, files, level);
  CorpusDraft draft{{.layout = "a folder per class"}};
  std::set<Path> frame_folders;
  for (const Path& file : files) {
    if (depth_of(file) <= level + 1) {
      draft.corpus.unusable.push_back({file.string(), "it is in no class's folder"});
      continue;
    }
    const bool is_frame = is_image(file) && depth_of(file) > level + 2;
    if (is_frame && !frame_folders.insert(file.parent_path()).second) continue;
    const Path clip = is_frame ? file.parent_path() : file;
    draft.add({.name = clip.string(), .source = {folder / clip}}, trimmed(part_of(file, level)));
  }
  if (files.size() < all_files.size()) {
    draft.corpus.notes.push_back(fmt::format("passed over {} beside the recordings",
                                             counted(std::ssize(all_files) - std::ssize(files), "image")));
  }
  return draft;
}

}  // namespace limbic
