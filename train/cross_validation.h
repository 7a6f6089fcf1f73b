#pragma once

#include "limbic/datasets/folds.h"
#include "limbic/train/results.h"
#include "limbic/train/training.h"

namespace limbic {

/// make_folds(), with errors that name the corpus.
std::vector<Split> folds_of(const Corpus& corpus, const FoldOptions& options);

/// For each model and fold, fits a new classifier to the fold's training clips and tests it on the others. All models
/// get the same folds. A fold's random numbers depend on the seed and the fold's number alone.
Results cross_validate(std::span<const ModelType> models, const LoadedCorpus& data, const FoldOptions& folds = {},
                       const RunOptions& options = {});

}  // namespace limbic
