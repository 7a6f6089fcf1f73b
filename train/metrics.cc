#include "limbic/train/metrics.h"

#include <cmath>
#include <numeric>

#include "limbic/kernels/error.h"

namespace limbic {
namespace {

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

}  // namespace

Scores scores_of(Confusion confusion) {
  const Index count = std::ssize(confusion);
  Scores scores{.classes = std::vector<ClassScores>(count)};
  std::vector<Index> predicted(count);
  for (Index truth = 0; truth < count; ++truth) {
    if (std::ssize(confusion[truth]) != count) throw Error("scores_of: the confusion matrix is not square");
    for (Index guess = 0; guess < count; ++guess) {
      scores.classes[truth].clips += confusion[truth][guess];
      predicted[guess] += confusion[truth][guess];
    }
  }
  Index present = 0;
  Index involved = 0;
  for (Index c = 0; c < count; ++c) {
    ClassScores& own = scores.classes[c];
    const Index right = confusion[c][c];
    own.precision = ratio(right, predicted[c]);
    own.recall = ratio(right, own.clips);
    own.f1 = ratio(2 * right, own.clips + predicted[c]);
    scores.clips += own.clips;
    scores.accuracy += right;
    scores.uar += own.recall;
    scores.macro_f1 += own.f1;
    present += own.clips > 0 ? 1 : 0;
    involved += own.clips + predicted[c] > 0 ? 1 : 0;
  }
  scores.accuracy = ratio(scores.accuracy, scores.clips);
  scores.uar = ratio(scores.uar, present);
  scores.macro_f1 = ratio(scores.macro_f1, involved);
  scores.confusion = std::move(confusion);
  return scores;
}

Spread spread_of(std::span<const double> values) {
  const double mean = ratio(std::accumulate(values.begin(), values.end(), 0.0), values.size());
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, std::sqrt(ratio(squares, std::ssize(values) - 1))};
}

}  // namespace limbic
