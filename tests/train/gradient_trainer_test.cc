#include "limbic/train/training.h"
#include "tests/support/tensors.h"
#include "tests/support/toy_model.h"

namespace limbic {
namespace {

/// Clips of three windows from four subjects. A point's first value is `lean(subject)` x 2 for class 1, plus noise.
Dataset points(const std::function<double(int subject)>& lean, int one_in = 2) {
  Random random(0);
  std::vector<Dataset::Entry> clips;
  for (int clip = 0; clip < 120; ++clip) {
    const int subject = clip / 30;
    const int label = clip % one_in == 0 ? 1 : 0;
    std::vector<float> values;
    for (int window = 0; window < 3; ++window) {
      values.push_back(1000 + 2 * label * lean(subject) + random.normal());
      values.push_back(random.normal());
    }
    clips.push_back(toy_clip(values, label, std::to_string(subject)));
  }
  return {{"a", "b"}, clips};
}

double clear(int /*subject*/) { return 3; }

FittedClassifier fit(const Dataset& data, const std::map<std::string, std::string>& changes, std::uint64_t seed = 0,
                     const Progress& progress = {}) {
  ModelType type = toy_model();
  type.settings.set("learning_rate", "0.05").set("epochs", "5").set("batch", "50").set("schedule", "constant");
  for (const auto& [key, value] : changes) type.settings.set(key, value);
  return fit_classifier(type, data, Random(seed), Device::cpu, progress);
}

std::vector<float> weights(const FittedClassifier& fitted) {
  return fitted.classifier->state().at("linear.weight").to_vector();
}

TEST(GradientTrainer, LearnsWithEveryOptimiserAndSchedule) {
  for (const char* optimizer : {"adam", "adamw", "sgd"}) {
    for (const char* schedule : {"constant", "cosine"}) {
      const FitReport report =
          fit(points(clear),
              {{"optimizer", optimizer}, {"schedule", schedule}, {"warmup", "1"}, {"clip_norm", "5"}, {"epochs", "12"}})
              .report;
      ASSERT_EQ(report.epochs.size(), 12U);
      EXPECT_GT(report.epochs.back().accuracy, 0.98) << optimizer << " " << schedule;
      EXPECT_LT(report.epochs.back().loss, report.epochs.front().loss / 2);
      EXPECT_TRUE(report.warnings.empty());
    }
  }
}

TEST(GradientTrainer, TakesThePartialBatchAndRepeatsWithItsSeed) {
  std::vector<Index> done;
  const Progress progress{.on_step = [&](const Progress::Step& step) { done.push_back(step.done); }};
  const std::vector<float> first = weights(fit(points(clear), {}, 0, progress));
  EXPECT_EQ(done.size(), 1 + 5 * 8U);  // 360 windows: 7 batches of 50, and one of 10
  EXPECT_EQ(done.back(), 5 * 8);
  EXPECT_EQ(weights(fit(points(clear), {})), first);
  EXPECT_NE(weights(fit(points(clear), {}, 1)), first);
}

TEST(GradientTrainer, SaysWhenTheLossDoesNotFallOrDiverges) {
  EXPECT_THAT(fit(points([](int) { return 0; }), {}).report.warnings, ElementsAre(HasSubstr("the loss did not fall")));
  EXPECT_THAT(
      error_of([] { fit(points(clear), {{"optimizer", "sgd"}, {"learning_rate", "1000"}, {"weight_decay", "1000"}}); }),
      HasSubstr("training diverged in epoch 1"));
}

TEST(GradientTrainer, BalancingLiftsTheRareClass) {
  const Dataset data = points([](int) { return 0; }, 10);
  const auto rare = [&](const char* balance) {
    return fit(data, {{"balance", balance}, {"epochs", "20"}, {"schedule", "cosine"}})
        .classifier->probabilities(data)
        .to_vector()[1];
  };
  EXPECT_NEAR(rare("false"), 0.1, 0.07);
  EXPECT_NEAR(rare("true"), 0.5, 0.15);
}

TEST(GradientTrainer, ValidationKeepsTheBestEpochAndStops) {
  // What the even subjects teach is wrong for the odd ones, and those are the two halves.
  const Dataset data = points([](int subject) { return subject % 2 == 0 ? 1 : -1; });
  const FittedClassifier stopped = fit(data, {{"validation", "0.5"}, {"patience", "3"}, {"epochs", "50"}});
  const std::vector<Epoch>& epochs = stopped.report.epochs;
  const Index best = std::ranges::min_element(epochs, {}, &Epoch::validation_loss) - epochs.begin();
  EXPECT_EQ(std::ssize(epochs), best + 4);
  EXPECT_LT(epochs.back().validation_accuracy, 0.5);
  EXPECT_EQ(weights(stopped), weights(fit(data, {{"validation", "0.5"}, {"epochs", std::to_string(best + 1)}})));
}

}  // namespace
}  // namespace limbic
