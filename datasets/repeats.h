#pragma once

#include <map>
#include <set>
#include <span>
#include <string_view>

#include "limbic/datasets/corpus.h"

// Telling when clips hold the same recording.

namespace limbic {

/// A hash of bytes (XXH3). Pass one hash as the seed of the next to hash a sequence.
std::uint64_t hash_of(std::string_view bytes, std::uint64_t seed = 0);

/// A hash of a file's bytes, or of those of a folder's frames in order. Throws FileError if they cannot be read.
std::uint64_t content_hash(const Path& file);

/// The content of some loaded clips.
class ContentSet {
 public:
  void add(const Clip& clip);
  /// Whether the clip shares an input with an added clip, or overlaps one in a file with the same bytes.
  bool is_repeated_by(const Clip& clip) const;

 private:
  std::set<std::uint64_t> features_;
  std::map<std::uint64_t, std::vector<TimeSpan>> spans_;  // by the hash of their file
};

/// The names of loaded clips with the same features, in groups of two or more.
std::vector<std::vector<std::string>> duplicate_groups(std::span<const Clip> clips);

}  // namespace limbic
