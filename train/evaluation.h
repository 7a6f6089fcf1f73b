#pragma once

#include "limbic/datasets/load.h"
#include "limbic/models/model.h"
#include "limbic/train/results.h"

namespace limbic {

/// Scores a fitted classifier on some of a dataset's clips. Throws if its probabilities are not finite.
FoldResult test_classifier(const Classifier& classifier, const Dataset& data, std::span<const Index> clips);

/// Tests a trained model on a corpus, as one fold in the model's classes. Classes are matched by name, or else as
/// names of one emotion (angry, anger). The notes say which are left out, and which subjects were in training.
Results evaluate(const Model& model, Corpus corpus, const Path& cache = default_cache_folder(),
                 const Progress& progress = {});

struct PredictedFiles {
  std::vector<std::pair<Path, Prediction>> predictions;  ///< of the usable files, in their order
  std::vector<UnusableFile> unusable;
};

/// Labels many files, on all threads.
PredictedFiles predict_files(const Model& model, std::span<const Path> files, const Progress& progress = {});

}  // namespace limbic
