#include "limbic/datasets/feature_cache.h"

#include <cstdlib>
#include <sstream>

#include "limbic/datasets/repeats.h"
#include "limbic/tensor/safetensors.h"

namespace limbic {

Path default_cache_folder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  if (cache != nullptr && Path(cache).is_absolute()) return Path(cache) / "limbic";
  const char* home = std::getenv("HOME");
  return home != nullptr && *home != '\0' ? Path(home) / ".cache" / "limbic" : Path();
}

// The version stands for the decoders, which no extractor's identity covers.
CacheEntry::CacheEntry(const Path& folder, const Extractor& extractor, std::uint64_t content, const TimeSpan& span)
    : key_(fmt::format("limbic {}; {}; content {:016x}, {} s to {} s", LIMBIC_VERSION, extractor.identity(), content,
                       span.start, span.end)),
      file_(folder / extractor.name() / fmt::format("{:016x}.safetensors", hash_of(key_))) {}

std::optional<Track> CacheEntry::load() const {
  TensorFile stored;
  try {
    stored = load_safetensors(file_);
  } catch (const FileError&) {
    return std::nullopt;
  }
  if (stored.metadata["key"] != key_) return std::nullopt;
  Track track{.rows = stored.tensors["rows"], .windows = stored.tensors["windows"]};
  if (!track.rows.defined() || !track.windows.defined()) return std::nullopt;
  std::istringstream(stored.metadata["duration"]) >> track.duration;
  std::istringstream warnings(stored.metadata["warnings"]);
  for (std::string warning; std::getline(warnings, warning);) track.warnings.push_back(warning);
  return track;
}

void CacheEntry::save(const Track& track) const {
  std::string warnings;
  for (const std::string& warning : track.warnings) warnings += warning + '\n';
  save_safetensors(
      file_,
      {.tensors = {{"rows", track.rows}, {"windows", track.windows}},
       .metadata = {{"key", key_}, {"duration", fmt::format("{}", track.duration)}, {"warnings", warnings}}},
      Durability::rebuildable);
}

}  // namespace limbic
