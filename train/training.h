#pragma once

#include "limbic/datasets/load.h"
#include "limbic/models/model.h"

namespace limbic {

struct RunOptions {
  std::uint64_t seed = 0;
  Device device = Device::cpu;
  Progress progress;
};

/// What load_corpus() must extract for these models.
Extractors inputs_of(std::span<const ModelType> models);

struct FittedClassifier {
  std::unique_ptr<Classifier> classifier;
  FitReport report;
};

/// Makes a classifier and fits it, with the gradient loop at its service. All chance in both comes from `random`.
FittedClassifier fit_classifier(const ModelType& type, const Dataset& training, Random random,
                                Device device = Device::cpu, const Progress& progress = {});

/// Trains on all of a corpus.
Model train_model(const ModelType& type, const LoadedCorpus& data, const RunOptions& options = {});

}  // namespace limbic
