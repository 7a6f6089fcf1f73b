#pragma once

#include <span>
#include <vector>

#include "limbic/kernels/index.h"

namespace limbic {

/// Counts of clips: [true class][predicted class].
using Confusion = std::vector<std::vector<Index>>;

/// A ratio with nothing to count, such as the precision of a class that is never predicted, is 0.
struct ClassScores {
  Index clips = 0;
  double precision = 0;  ///< right / predicted as this class
  double recall = 0;     ///< right / clips
  double f1 = 0;         ///< the harmonic mean of the two
};

struct Scores {
  Confusion confusion;
  std::vector<ClassScores> classes;
  Index clips = 0;
  double accuracy = 0;
  double uar = 0;       ///< unweighted average recall, over the classes that have clips
  double macro_f1 = 0;  ///< the mean F1 of the classes that have clips or were predicted
};

Scores scores_of(Confusion confusion);

struct Spread {
  double mean = 0;
  double deviation = 0;  ///< the sample's, with n - 1; 0 for one value
};

Spread spread_of(std::span<const double> values);

}  // namespace limbic
