#pragma once

#include "limbic/diagnostics/generated_corpus.h"
#include "limbic/models/configure.h"
#include "limbic/train/evaluation.h"
#include "limbic/train/training.h"

namespace limbic {

struct DemoOptions {
  Path folder;         ///< keeps the corpus, the results and the model; if empty, a temporary folder is used
  bool force = false;  ///< replace another run's results in the folder
  Cues cues = Cues::shared;
  std::vector<Assignment> settings;
  RunOptions run;
};

struct DemoOutcome {
  Results results;                      ///< of cross-validating every built-in model
  Model model;                          ///< decision-fusion, trained on the whole corpus, saved and loaded again
  Corpus strangers;                     ///< a clip of each class by a generated speaker whom the model has not met
  std::vector<Prediction> predictions;  ///< [strangers' clips]
};

/// The whole job on a small generated corpus with sound and faces, from writing its video files to labelling new ones.
/// The models get short windows of few frames.
DemoOutcome run_demo(const DemoOptions& options = {});

}  // namespace limbic
