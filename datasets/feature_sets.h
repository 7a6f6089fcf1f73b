#pragma once

#include <optional>
#include <span>

#include "limbic/datasets/corpus.h"
#include "limbic/datasets/progress.h"
#include "limbic/features/feature_table.h"

namespace limbic {

struct ExtractedFeatures {
  FeatureTable table;  ///< the usable files' rows, in the order of the files
  std::vector<UnusableFile> unusable;
};

/// A named set of features ("is10") of each file, or of each window of each file, on all threads. Throws UsageError if
/// there is no such set.
ExtractedFeatures extract_features(const std::string& set, std::span<const Path> files,
                                   const std::optional<Windowing>& windowing = {}, const Progress& progress = {});

}  // namespace limbic
