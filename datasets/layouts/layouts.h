#pragma once

#include <optional>
#include <span>

#include "limbic/datasets/corpus.h"

// The ways in which corpora are laid out on disk. read_corpus() chooses among them.

namespace limbic {

/// A corpus whose classes are not numbered yet.
struct CorpusDraft {
  Corpus corpus;
  std::vector<std::string> labels;  ///< [clips], as they are spelled

  void add(Clip clip, std::string label) {
    corpus.clips.push_back(std::move(clip));
    labels.push_back(std::move(label));
  }
};

CorpusDraft read_manifest(const Path& manifest);

// `files` are the media files below `folder`, relative to it and in natural order.

/// Nothing unless most of the files are named as one published corpus names its own.
std::optional<CorpusDraft> read_published_corpus(const Path& folder, std::span<const Path> files);

CorpusDraft read_class_folders(const Path& folder, std::span<const Path> files);

}  // namespace limbic
