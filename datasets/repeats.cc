#include "limbic/datasets/repeats.h"

// Inlined, XXH3 is built with the compiler's vector instructions.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

#include "limbic/datasets/media_files.h"

namespace limbic {

std::uint64_t hash_of(std::string_view bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::uint64_t content_hash(const Path& file) {
  std::error_code ignored;
  if (!std::filesystem::is_directory(file, ignored)) return hash_of(MappedFile(file).bytes());
  std::uint64_t hash = 1;
  for (const Path& frame : media_files_below(file)) hash = hash_of(MappedFile(file / frame).bytes(), hash);
  return hash;
}

void ContentSet::add(const Clip& clip) {
  features_.insert(clip.fingerprint.features.begin(), clip.fingerprint.features.end());
  if (clip.fingerprint.file != 0) spans_[clip.fingerprint.file].push_back(clip.source.span);
}

bool ContentSet::is_repeated_by(const Clip& clip) const {
  if (std::ranges::any_of(clip.fingerprint.features, [&](auto hash) { return features_.contains(hash); })) return true;
  const auto same_file = spans_.find(clip.fingerprint.file);
  const TimeSpan& own = clip.source.span;
  const auto overlaps = [&](const TimeSpan& other) { return own.start < other.end && other.start < own.end; };
  return same_file != spans_.end() && std::ranges::any_of(same_file->second, overlaps);
}

std::vector<std::vector<std::string>> duplicate_groups(std::span<const Clip> clips) {
  std::vector<std::vector<std::string>> groups;
  std::map<std::vector<std::uint64_t>, std::size_t> group_of;
  for (const Clip& clip : clips) {
    if (clip.fingerprint.features.empty()) continue;
    const auto [group, is_new] = group_of.try_emplace(clip.fingerprint.features, groups.size());
    if (is_new) groups.emplace_back();
    groups[group->second].push_back(clip.name);
  }
  std::erase_if(groups, [](const auto& group) { return group.size() < 2; });
  return groups;
}

}  // namespace limbic
