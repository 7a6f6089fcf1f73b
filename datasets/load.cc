#include "limbic/datasets/load.h"

#include <algorithm>
#include <mutex>

#include "limbic/datasets/clip_scan.h"
#include "limbic/datasets/repeats.h"
#include "limbic/datasets/text.h"

namespace limbic {
namespace {

/// Makes tracks, or takes them from the cache.
class TrackSupply {
 public:
  explicit TrackSupply(Path cache) : cache_(std::move(cache)) {}

  Track get(const Extractor& extractor, const Clip& clip) {
    if (cache_.empty()) return extractor.extract(clip.source);
    const CacheEntry entry(cache_, extractor, clip.fingerprint.file, clip.source.span);
    if (std::optional<Track> cached = entry.load()) return std::move(*cached);
    Track track = extractor.extract(clip.source);
    try {
      entry.save(track);
    } catch (const FileError& error) {
      const std::scoped_lock lock(mutex_);
      failure_ = fmt::format("the cache {} is not being filled: {}", cache_.string(), error.cause());
    }
    return track;
  }

  /// Why an entry could not be written; empty if all were.
  const std::string& failure() const { return failure_; }

 private:
  Path cache_;
  std::mutex mutex_;
  std::string failure_;
};

Extractors distinct(const Extractors& extractors) {
  std::map<std::string, std::shared_ptr<const Extractor>> by_name;
  for (const auto& extractor : extractors) {
    if (by_name.try_emplace(extractor->name(), extractor).first->second->identity() != extractor->identity()) {
      throw UsageError("the input \"{}\" is asked for with two different settings", extractor->name());
    }
  }
  Extractors result;
  for (const auto& named : by_name) result.push_back(named.second);
  return result;
}

void use_sound_files(Corpus& corpus) {
  for (Clip& clip : corpus.clips) {
    if (clip.source.sound.empty()) continue;
    clip.name = clip.source.sound.lexically_relative(corpus.location).string();
    clip.source.path = std::exchange(clip.source.sound, {});
  }
}

std::uint64_t hash_of_rows(const Track& track) {
  const auto size = static_cast<std::size_t>(track.rows.count() * size_of(track.rows.dtype()));
  return hash_of({static_cast<const char*>(track.rows.raw_data()), size});
}

void note_duplicates(Corpus& corpus) {
  const std::vector<std::vector<std::string>> groups = duplicate_groups(corpus.clips);
  if (groups.empty()) return;
  corpus.notes.push_back(fmt::format(
      "{} more than once, first as {}; a fold never trains on a copy of its test clips",
      counted(std::ssize(groups), "recording") + (groups.size() == 1 ? " appears" : " appear"), listed(groups[0], 3)));
}

void check_what_is_left(const Corpus& corpus, const LoadOptions& options) {
  if (corpus.clips.empty()) {
    throw FileError(corpus.location, "no clip is usable{}",
                    corpus.unusable.empty() ? "" : fmt::format(" ({})", to_string(corpus.unusable[0])));
  }
  if (corpus.classes.size() == 1 && !options.allow_one_class) {
    throw FileError(corpus.location, "only one class ({}) has usable clips, and training needs two", corpus.classes[0]);
  }
}

void report(const Corpus& corpus, const Progress& progress) {
  for (const std::string& note : corpus.notes) progress.warn(note);
  if (corpus.unusable.empty()) return;
  std::string list = fmt::format("left out {}:", counted(std::ssize(corpus.unusable), "unusable file"));
  for (const UnusableFile& file : corpus.unusable) list += "\n  " + to_string(file);
  progress.warn(list);
}

}  // namespace

LoadedCorpus load_corpus(Corpus corpus, const Extractors& extractors, const LoadOptions& options,
                         const Progress& progress) {
  const Extractors inputs = distinct(extractors);
  if (inputs.empty()) throw UsageError("load_corpus: no extractor was given");
  if (corpus.classes.size() < 2 && corpus.unusable.empty()) check_what_is_left(corpus, options);  // before the work
  if (std::ranges::all_of(inputs, [](const auto& input) { return input->needs_only_sound(); })) use_sound_files(corpus);

  TrackSupply supply(options.cache);
  std::vector<std::map<std::string, Track>> tracks(corpus.clips.size());
  const std::vector<Index> kept = scan_clips(corpus, "features", progress, [&](Index number, Clip& clip) {
    Warnings warnings;
    clip.fingerprint.features.clear();
    for (const auto& input : inputs) {
      const Track& track = tracks[number][input->name()] = supply.get(*input, clip);
      if (window_shape_of(track) != input->window_shape()) {
        throw Error("the extractor \"{}\" promises windows of {} but made {}", input->name(), input->window_shape(),
                    window_shape_of(track));
      }
      clip.fingerprint.features.push_back(hash_of_rows(track));
      for (const std::string& warning : track.warnings) {
        if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
      }
    }
    if (shared_windows(tracks[number]).empty()) throw FileError(clip.source.path, "{}", no_shared_window);
    return warnings;
  });
  note_duplicates(corpus);
  if (!supply.failure().empty()) progress.warn(supply.failure());
  report(corpus, progress);
  check_what_is_left(corpus, options);

  std::vector<Dataset::Entry> entries;
  entries.reserve(kept.size());
  for (std::size_t i = 0; i < kept.size(); ++i) entries.push_back({corpus.clips[i], std::move(tracks[kept[i]])});
  Dataset dataset(corpus.classes, std::move(entries));
  return {std::move(corpus), std::move(dataset)};
}

}  // namespace limbic
