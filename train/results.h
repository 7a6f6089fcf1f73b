#pragma once

#include <string>
#include <vector>

#include "limbic/models/classifier.h"
#include "limbic/models/settings.h"
#include "limbic/train/metrics.h"

namespace limbic {

struct TestedClip {
  Index clip = 0;     ///< in the corpus
  int predicted = 0;  ///< the most probable class
  std::vector<float> probabilities;
};

struct FoldResult {
  std::vector<std::string> test_subjects;
  Index train_clips = 0;  ///< 0 if the model was trained elsewhere
  std::vector<Epoch> epochs;
  std::vector<TestedClip> tested;
  Scores scores;
};

struct ModelResult {
  std::string name;
  Settings settings;
  std::vector<FoldResult> folds;

  /// A score over the folds: over_folds(&Scores::accuracy).
  Spread over_folds(double Scores::* score) const;
  /// The scores of all folds' clips taken together.
  Scores pooled() const;
};

/// Models tested on the same clips and folds.
struct Results {
  Corpus corpus;
  std::string split;  ///< what stands beside every score: "5 folds by subject"
  std::uint64_t seed = 0;
  std::vector<ModelResult> models;
};

// The tables that the terminal and the HTML report both show. The first row is the heading.
using TextTable = std::vector<std::vector<std::string>>;

/// A row for each model: its name, the split, and each score with its deviation over the folds.
TextTable score_table(const Results& results);
TextTable fold_table(const ModelResult& model);
/// A row for each true class: how often it was taken for each class, then its recall, precision and F1.
TextTable confusion_table(const ModelResult& model, std::span<const std::string> classes);

}  // namespace limbic
