#include "limbic/train/cross_validation.h"

#include <algorithm>
#include <set>

#include "limbic/datasets/text.h"
#include "limbic/train/evaluation.h"

namespace limbic {
namespace {

/// Shows the fitting of each of a model's folds as its part of one task, so that the time remaining is the model's.
class FoldProgress {
 public:
  FoldProgress(const Progress& whole, std::string model, Index folds)
      : whole_(whole), model_(std::move(model)), folds_(folds) {}

  Progress of(Index fold) const {
    return {.on_step = [this, fold](const Progress::Step& step) { report(fold, step); },
            .on_warning = whole_.on_warning};
  }
  void reach(Index fold) const { whole_.step({model_, fold * parts, folds_ * parts}); }

 private:
  static constexpr Index parts = 10000;  // of a fold

  void report(Index fold, const Progress::Step& step) const {
    const Index part = std::min(parts - 1, step.done * parts / std::max<Index>(step.total, 1));
    whole_.step({model_, fold * parts + part, folds_ * parts,
                 fmt::format("fold {} of {}{}{}", fold + 1, folds_, step.detail.empty() ? "" : ", ", step.detail)});
  }

  const Progress& whole_;
  std::string model_;
  Index folds_;
};

/// Classes that a fold tests but cannot learn.
std::vector<std::string> unlearnable_classes(const Dataset& data, const Split& split) {
  std::set<int> labels;
  for (const Index clip : split.test) labels.insert(data.clip(clip).label);
  for (const Index clip : split.train) labels.erase(data.clip(clip).label);
  std::vector<std::string> names;
  names.reserve(labels.size());
  for (const int label : labels) names.push_back(data.classes()[label]);
  return names;
}

}  // namespace

std::vector<Split> folds_of(const Corpus& corpus, const FoldOptions& options) {
  try {
    return make_folds(corpus.clips, options);
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    throw FileError(corpus.location, "{}", error.what());
  }
}

Results cross_validate(std::span<const ModelType> models, const LoadedCorpus& data, const FoldOptions& folds,
                       const RunOptions& options) {
  const Dataset& dataset = data.dataset;
  const std::vector<Split> splits = folds_of(data.corpus, folds);
  const Index count = std::ssize(splits);
  Results results{.corpus = data.corpus, .split = to_string(folds), .seed = options.seed};
  const auto note = [&](const std::string& text) { options.progress.warn(results.corpus.notes.emplace_back(text)); };
  for (Index fold = 0; fold < count; ++fold) {
    const std::vector<std::string> missing = unlearnable_classes(dataset, splits[fold]);
    if (!missing.empty()) note(fmt::format("fold {} has no training clip of {}", fold + 1, listed(missing)));
  }

  for (const ModelType& type : models) {
    ModelResult model{type.name, type.settings};
    const FoldProgress progress(options.progress, type.name, count);
    progress.reach(0);
    for (Index fold = 0; fold < count; ++fold) {
      const Split& split = splits[fold];
      const FittedClassifier fitted = fit_classifier(type, dataset.subset(split.train), Random(options.seed).fork(fold),
                                                     options.device, progress.of(fold));
      for (const std::string& warning : fitted.report.warnings) {
        note(fmt::format("{}, fold {}: {}", type.name, fold + 1, warning));
      }
      FoldResult result = test_classifier(*fitted.classifier, dataset, split.test);
      result.train_clips = std::ssize(split.train);
      result.epochs = fitted.report.epochs;
      model.folds.push_back(std::move(result));
      progress.reach(fold + 1);
    }
    results.models.push_back(std::move(model));
  }
  return results;
}

}  // namespace limbic
