#include "limbic/train/results.h"

#include "limbic/datasets/text.h"

namespace limbic {
namespace {

constexpr double Scores::* main_scores[] = {&Scores::accuracy, &Scores::uar, &Scores::macro_f1};

std::string fraction(double value) { return fmt::format("{:.3f}", value); }

}  // namespace

Spread ModelResult::over_folds(double Scores::* score) const {
  std::vector<double> values;
  values.reserve(folds.size());
  for (const FoldResult& fold : folds) values.push_back(fold.scores.*score);
  return spread_of(values);
}

Scores ModelResult::pooled() const {
  Confusion sum = folds.at(0).scores.confusion;
  for (const FoldResult& fold : std::span(folds).subspan(1)) {
    for (std::size_t truth = 0; truth < sum.size(); ++truth) {
      for (std::size_t guess = 0; guess < sum.size(); ++guess) sum[truth][guess] += fold.scores.confusion[truth][guess];
    }
  }
  return scores_of(std::move(sum));
}

TextTable score_table(const Results& results) {
  TextTable table = {{"model", "tested on", "accuracy", "UAR", "macro-F1"}};
  for (const ModelResult& model : results.models) {
    table.push_back({model.name, results.split + (results.corpus.generated ? ", generated data" : "")});
    for (const auto score : main_scores) {
      const Spread spread = model.over_folds(score);
      table.back().push_back(fraction(spread.mean) +
                             (model.folds.size() > 1 ? " ± " + fraction(spread.deviation) : ""));
    }
  }
  return table;
}

TextTable fold_table(const ModelResult& model) {
  TextTable table = {{"fold", "test subjects", "trained on", "tested on", "accuracy", "UAR", "macro-F1"}};
  for (const FoldResult& fold : model.folds) {
    table.push_back({std::to_string(table.size()),
                     fold.test_subjects.empty() ? "unknown" : listed(fold.test_subjects, 6),
                     std::to_string(fold.train_clips), std::to_string(fold.scores.clips)});
    for (const auto score : main_scores) table.back().push_back(fraction(fold.scores.*score));
  }
  return table;
}

TextTable confusion_table(const ModelResult& model, std::span<const std::string> classes) {
  const Scores scores = model.pooled();
  TextTable table = {{"true \\ predicted"}};
  table[0].insert(table[0].end(), classes.begin(), classes.end());
  table[0].insert(table[0].end(), {"recall", "precision", "F1"});
  for (std::size_t truth = 0; truth < classes.size(); ++truth) {
    std::vector<std::string>& row = table.emplace_back(1, classes[truth]);
    for (const Index count : scores.confusion[truth]) row.push_back(std::to_string(count));
    const ClassScores& own = scores.classes[truth];
    for (const double score : {own.recall, own.precision, own.f1}) row.push_back(own.clips > 0 ? fraction(score) : "-");
  }
  return table;
}

}  // namespace limbic
