#pragma once

#include <optional>

#include "limbic/datasets/extractor.h"

namespace limbic {

/// $XDG_CACHE_HOME/limbic, or ~/.cache/limbic. Empty if there is no home folder.
Path default_cache_folder();

/// The place of one track in a cache folder: a safetensors file named after all that the track depends on, and nothing
/// else. Renaming a recording keeps its entry, and editing it makes another. Entries appear whole and carry a
/// checksum, so any number of threads and programs can share a cache.
class CacheEntry {
 public:
  /// `content` is the content_hash() of the recording.
  CacheEntry(const Path& folder, const Extractor& extractor, std::uint64_t content, const TimeSpan& span);

  /// Nothing if the entry is missing or damaged.
  std::optional<Track> load() const;
  /// Throws FileError if the cache cannot be written.
  void save(const Track& track) const;

 private:
  std::string key_;
  Path file_;
};

}  // namespace limbic
