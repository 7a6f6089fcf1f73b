#include "limbic/train/training.h"

#include "limbic/datasets/folds.h"
#include "limbic/train/gradient_trainer.h"

namespace limbic {

Extractors inputs_of(std::span<const ModelType> models) {
  Extractors inputs;
  for (const ModelType& type : models) {
    const Extractors own = type.make(2, Random(0))->inputs();
    inputs.insert(inputs.end(), own.begin(), own.end());
  }
  return inputs;
}

FittedClassifier fit_classifier(const ModelType& type, const Dataset& training, Random random, Device device,
                                const Progress& progress) {
  enum Purpose : std::uint64_t { first_weights, fitting };
  FittedClassifier fitted{type.make(std::ssize(training.classes()), random.fork(first_weights), device)};
  const GradientTrainer trainer;
  fitted.report = fitted.classifier->fit(training, {trainer, random.fork(fitting), progress});
  return fitted;
}

Model train_model(const ModelType& type, const LoadedCorpus& data, const RunOptions& options) {
  FittedClassifier fitted = fit_classifier(type, data.dataset, Random(options.seed), options.device, options.progress);
  for (const std::string& warning : fitted.report.warnings) options.progress.warn(warning);
  return {.type = type,
          .classes = data.dataset.classes(),
          .classifier = std::move(fitted.classifier),
          .subjects = subjects_of(data.dataset.clips()),
          .generated = data.corpus.generated};
}

}  // namespace limbic
