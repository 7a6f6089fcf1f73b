#pragma once

#include "limbic/datasets/dataset.h"
#include "limbic/datasets/feature_cache.h"
#include "limbic/datasets/progress.h"

namespace limbic {

struct LoadOptions {
  Path cache = default_cache_folder();  ///< empty: no cache
  bool allow_one_class = false;         ///< enough to test a model on, but not to train one
};

struct LoadedCorpus {
  /// As it was used: its clips and classes are the dataset's, and its unusable files and notes are complete.
  Corpus corpus;
  Dataset dataset;
};

/// Runs the extractors on every clip, on all threads, or takes their tracks from the cache. Extractors of one name
/// count once. Unusable files are left out and reported together as warnings, and so is a class that loses all its
/// clips. Throws if no clip is left, or only one class.
LoadedCorpus load_corpus(Corpus corpus, const Extractors& extractors, const LoadOptions& options = {},
                         const Progress& progress = {});

}  // namespace limbic
