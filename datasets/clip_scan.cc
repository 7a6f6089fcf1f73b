#include "limbic/datasets/clip_scan.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>

#include "limbic/datasets/file_jobs.h"
#include "limbic/datasets/repeats.h"
#include "limbic/datasets/text.h"

namespace limbic {
namespace {

/// Hashes a file for the first clip that asks.
class SharedHash {
 public:
  std::uint64_t of(const Path& file) {
    const std::scoped_lock lock(mutex_);
    if (!hash_) hash_ = content_hash(file);
    return *hash_;
  }

 private:
  std::mutex mutex_;
  std::optional<std::uint64_t> hash_;
};

/// One note for all warnings that differ only in their numbers.
void note_warnings(Corpus& corpus, std::span<const Warnings> warnings) {
  std::map<std::string, std::pair<std::string, Index>> kinds;  // an example, and how many there are
  for (std::size_t i = 0; i < warnings.size(); ++i) {
    for (const std::string& warning : warnings[i]) {
      std::string kind = warning;
      std::erase_if(kind, [](char letter) { return (letter >= '0' && letter <= '9') || letter == '.'; });
      ++kinds.try_emplace(kind, corpus.clips[i].name + ": " + warning, 0).first->second.second;
    }
  }
  for (const auto& kind : kinds) {
    const auto& [example, count] = kind.second;
    corpus.notes.push_back(count == 1 ? example
                                      : fmt::format("{} (likewise {})", example, counted(count - 1, "other clip")));
  }
}

void drop_empty_classes(Corpus& corpus) {
  std::vector<bool> used(corpus.classes.size());
  for (const Clip& clip : corpus.clips) used.at(clip.label) = true;
  std::vector<std::string> classes;
  std::vector<int> new_label;
  for (std::size_t i = 0; i < used.size(); ++i) {
    new_label.push_back(static_cast<int>(classes.size()));
    if (used[i]) {
      classes.push_back(corpus.classes[i]);
    } else if (!corpus.clips.empty()) {
      corpus.notes.push_back(fmt::format("the class {} has no usable clip, and is left out", corpus.classes[i]));
    }
  }
  for (Clip& clip : corpus.clips) clip.label = new_label[clip.label];
  corpus.classes = std::move(classes);
}

}  // namespace

std::vector<Index> scan_clips(Corpus& corpus, const std::string& task, const Progress& progress,
                              FunctionRef<Warnings(Index, Clip&)> open) {
  const Index count = std::ssize(corpus.clips);
  std::map<Path, SharedHash> hashes;
  for (const Clip& clip : corpus.clips) hashes.try_emplace(clip.source.path);
  std::vector<Warnings> warnings(count);
  const auto faults = run_file_jobs(count, task, progress, [&](Index i) {
    Clip& clip = corpus.clips[i];
    clip.fingerprint.file = hashes.at(clip.source.path).of(clip.source.path);
    warnings[i] = open(i, clip);
  });

  note_warnings(corpus, warnings);
  std::vector<Index> kept;
  std::vector<Clip> clips;
  for (Index i = 0; i < count; ++i) {
    if (faults[i]) {
      corpus.unusable.push_back({corpus.clips[i].name, *faults[i]});
    } else {
      kept.push_back(i);
      clips.push_back(std::move(corpus.clips[i]));
    }
  }
  corpus.clips = std::move(clips);
  drop_empty_classes(corpus);
  return kept;
}

}  // namespace limbic
