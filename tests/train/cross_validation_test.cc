#include "limbic/train/cross_validation.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "limbic/train/evaluation.h"
#include "limbic/train/html_report.h"
#include "limbic/train/outputs.h"
#include "limbic/train/reports.h"
#include "limbic/train/run_files.h"
#include "tests/support/support.h"

namespace limbic {
namespace {

using ::testing::Contains;
using ::testing::Not;
using Json = nlohmann::json;

TEST(Metrics, MatchAWorkedExample) {
  // The third class is only predicted, and the fourth takes no part.
  const Scores scores = scores_of({{3, 1, 0, 0}, {2, 3, 1, 0}, {0, 0, 0, 0}, {0, 0, 0, 0}});
  EXPECT_DOUBLE_EQ(scores.accuracy, 0.6);
  EXPECT_DOUBLE_EQ(scores.uar, (3.0 / 4 + 3.0 / 6) / 2);
  EXPECT_DOUBLE_EQ(scores.macro_f1, (6.0 / 9 + 6.0 / 10 + 0) / 3);
  EXPECT_DOUBLE_EQ(scores.classes[0].precision, 0.6);
  EXPECT_EQ(scores.classes[1].clips, 6);

  EXPECT_DOUBLE_EQ(spread_of(std::vector{1.0, 2.0, 6.0}).mean, 3);
  EXPECT_DOUBLE_EQ(spread_of(std::vector{1.0, 2.0, 6.0}).deviation, std::sqrt(7));
  EXPECT_EQ(spread_of(std::vector{4.0}).deviation, 0);
}

/// A file holds one number as text.
class NumberExtractor : public Extractor {
 public:
  std::string name() const override { return "number"; }
  std::string identity() const override { return "number"; }
  Shape window_shape() const override { return {1}; }
  DType dtype() const override { return DType::float32; }
  Track extract(const Source& source) const override {
    return {Tensor::from({1, 1}, {std::stof(read_file(source.path))}), Tensor::zeros({1}, DType::int32)};
  }
};

/// A user's own model: the class of the nearest training clip. It would be perfect on any clip that it was trained on.
class NearestNeighbour : public Classifier {
 public:
  explicit NearestNeighbour(Index classes) : classes_(classes) {}

  Extractors inputs() const override { return {std::make_shared<NumberExtractor>()}; }
  FitReport fit(const Dataset& training, const FitContext& context) override {
    context.progress.step({"fitting", 0, 2});
    context.progress.step({"fitting", 1, 2});
    context.progress.step({"fitting", 2, 2});
    const Batch all = training.batch(training.windows());
    state_ = {{"numbers", all["number"]}, {"labels", all.labels}};
    return {.epochs = {{.loss = 2}, {.loss = Random(context.random).uniform()}}};
  }
  Tensor probabilities(const Dataset& data) const override {
    const std::vector<float> known = state_.at("numbers").to_vector();
    Tensor result = Tensor::zeros({data.clip_count(), classes_});
    for (Index i = 0; i < data.clip_count(); ++i) {
      const double own = data.track(i, "number").rows.item();
      const auto nearest = std::ranges::min_element(known, {}, [&](float other) { return std::abs(other - own); });
      result.data()[i * classes_ + state_.at("labels").data<std::int32_t>()[nearest - known.begin()]] = 1;
    }
    return result;
  }
  NamedTensors state() const override { return state_; }
  void load_state(const NamedTensors& state) override { state_ = state; }

 private:
  Index classes_;
  NamedTensors state_;
};

ModelType nearest(const std::string& name = "nearest") {
  return {name, "", {{"k", Index{1}, "<neighbours>"}}, [](const Blueprint& blueprint) {
            return std::make_unique<NearestNeighbour>(blueprint.classes);
          }};
}

struct Row {
  double number;
  std::string label;
  std::string subject;
};

class CrossValidation : public ::testing::Test {
 protected:
  Corpus corpus_of(const std::vector<Row>& rows) const {
    std::string manifest = "path,label,subject\n";
    for (std::size_t i = 0; i < rows.size(); ++i) {
      write_file(folder / fmt::format("{}.wav", i), std::to_string(rows[i].number), Durability::rebuildable);
      manifest += fmt::format("{}.wav,{},{}\n", i, rows[i].label, rows[i].subject);
    }
    write_file(folder / "manifest.csv", manifest, Durability::rebuildable);
    return read_corpus(folder.path());
  }
  LoadedCorpus load(const std::vector<Row>& rows) const {
    return load_corpus(corpus_of(rows), inputs_of(models), {.cache = {}});
  }
  /// Subject 1 is taught by subject 2 to get both clips right; subject 2 gets two of its four right.
  LoadedCorpus example() const {
    return load({{0, "angry", "1"},
                 {10, "sad", "1"},
                 {1, "angry", "2"},
                 {9, "sad", "2"},
                 {6, "angry", "2"},
                 {7, "angry", "2"}});
  }

  TemporaryFolder folder;
  std::vector<ModelType> models = {nearest()};
};

TEST_F(CrossValidation, ScoresAreMeansOverFoldsOfClipsNotTrainedOn) {
  const Results results = cross_validate(models, example(), {.folds = 2}, {.seed = 3});
  const Json metrics = Json::parse(metrics_json(results, results.models[0], "id"));
  EXPECT_EQ(metrics["accuracy"], 0.75);
  EXPECT_DOUBLE_EQ(metrics["uar"], (1 + (1.0 / 3 + 1) / 2) / 2);
  EXPECT_EQ(metrics["macro_f1"], 0.75);
  EXPECT_EQ(metrics["classes"], Json::parse(R"(["angry", "sad"])"));
  EXPECT_EQ(metrics["confusion"], Json::parse("[[2, 2], [0, 2]]"));
  EXPECT_EQ(metrics["folds"][1]["test_subjects"], Json::array({"2"}));
  EXPECT_EQ(metrics["folds"][1]["accuracy"], 0.5);
  EXPECT_EQ(metrics["split"], "2 folds by subject");
  EXPECT_EQ(metrics["seed"], 3);
  EXPECT_EQ(metrics["settings"]["k"], 1);
  EXPECT_THAT(predictions_csv(results, results.models[0]),
              AllOf(HasSubstr("file,subject,fold,label,predicted,p_angry,p_sad\n0.wav,1,1,angry,angry,1,0\n"),
                    HasSubstr("\n4.wav,2,2,angry,sad,0,1\n")));
}

TEST_F(CrossValidation, ACopyUnderAnotherSubjectDoesNotGiveItsLabelAway) {
  const LoadedCorpus data =
      load({{0, "x", "1"}, {10, "y", "1"}, {9, "x", "1"}, {9, "x", "2"}, {1, "x", "2"}, {11, "y", "2"}});
  const Results results = cross_validate(models, data, {.folds = 2});
  for (const FoldResult& fold : results.models[0].folds) EXPECT_DOUBLE_EQ(fold.scores.accuracy, 2.0 / 3);
}

TEST_F(CrossValidation, RandomNumbersDependOnSeedAndFoldAlone) {
  const LoadedCorpus data = example();
  const auto drawn = [&](std::uint64_t seed, Index model, Index fold) {
    const std::vector<ModelType> two = {nearest(), nearest("other")};
    return cross_validate(two, data, {.folds = 2}, {.seed = seed}).models[model].folds[fold].epochs[1].loss;
  };
  EXPECT_EQ(drawn(0, 0, 0), drawn(0, 1, 0));
  EXPECT_NE(drawn(0, 0, 0), drawn(0, 0, 1));
  EXPECT_NE(drawn(0, 0, 1), drawn(1, 0, 0));
}

TEST_F(CrossValidation, ProgressRisesAcrossFoldsAndUnlearnableClassesAreNoted) {
  std::vector<double> shares;
  const Progress progress{
      .on_step = [&](const Progress::Step& step) { shares.push_back(1.0 * step.done / step.total); }};
  const Results results =
      cross_validate(models, load({{0, "x", "1"}, {1, "y", "1"}, {2, "x", "2"}}), {.folds = 2}, {.progress = progress});
  EXPECT_TRUE(std::ranges::is_sorted(shares));
  EXPECT_THAT(shares, Contains(0.75));
  EXPECT_EQ(std::ranges::count(shares, 1.0), 1);
  EXPECT_THAT(results.corpus.notes, ElementsAre("fold 1 has no training clip of y"));
}

TEST_F(CrossValidation, UsersTextStaysText) {
  const Results results = cross_validate(
      models, load({{0, "<b>&", "=1+1"}, {5, "=y", "=1+1"}, {1, "<b>&", "<i>"}, {6, "=y", "<i>"}}), {.folds = 2});
  EXPECT_THAT(html_report(results), AllOf(HasSubstr("&lt;b&gt;&amp;"), HasSubstr("<polyline"), Not(HasSubstr("<b>")),
                                          Not(HasSubstr("<i>")), Not(HasSubstr("<neighbours>"))));
  EXPECT_THAT(predictions_csv(results, results.models[0]), AllOf(HasSubstr(",'=1+1,"), Not(HasSubstr(",="))));
}

TEST_F(CrossValidation, EvaluationMatchesClassesByNameAndNamesKnownSubjects) {
  const Model model = train_model(models[0], load({{0, "angry", "07"}, {5, "calm", "8"}, {10, "sad", "8"}}));
  const Results results =
      evaluate(model, corpus_of({{9, "SAD", "7"}, {1, "anger", "9"}, {6, "anger", "9"}, {2, "bored", "10"}}), {});
  EXPECT_EQ(results.corpus.classes, model.classes);
  EXPECT_EQ(results.models[0].pooled().confusion, (Confusion{{1, 1, 0}, {0, 0, 0}, {0, 0, 1}}));
  EXPECT_EQ(results.split, "2 subjects, 1 seen in training");
  EXPECT_THAT(results.corpus.notes,
              ElementsAre("the class anger is taken for the model's angry",
                          "left out 1 clip of classes that the model does not know: bored",
                          "classes of the model that the data lacks: calm", HasSubstr("may be too good: 7")));
  EXPECT_EQ(evaluate(model, corpus_of({{9, "sad", "1"}}), {}).split, "1 new subject");
  EXPECT_THAT(evaluate(model, corpus_of({{9, "sad", ""}}), {}).split, HasSubstr("may have been in training"));
  EXPECT_THAT(error_of([&] { evaluate(model, corpus_of({{9, "up", "1"}}), {}); }),
              HasSubstr("none of its classes (up) is one of the model's (angry, calm, sad)"));
}

TEST_F(CrossValidation, TheRunIdChangesWithWhateverChangesResults) {
  const Corpus corpus = example().corpus;
  const std::string id = run_id(corpus, models, 0, "job");
  EXPECT_EQ(id, run_id(example().corpus, models, 0, "job"));
  EXPECT_NE(id, run_id(corpus, models, 1, "job"));
  EXPECT_NE(id, run_id(corpus, models, 0, "other job"));
  for (const Row& changed : {Row{8, "angry", "1"}, {0, "sad", "1"}, {0, "angry", "2"}}) {
    EXPECT_NE(run_id(load({changed, {1, "angry", "1"}, {2, "sad", "1"}}).corpus, models, 0, ""),
              run_id(load({{0, "angry", "1"}, {1, "angry", "1"}, {2, "sad", "1"}}).corpus, models, 0, ""));
  }
  models[0].settings.set("k", "2");
  EXPECT_NE(id, run_id(corpus, models, 0, "job"));
}

TEST_F(CrossValidation, AComparisonHasAFolderForEachModelAndGuardsThem) {
  models.push_back(nearest("other"));
  const Path out = folder / "out";
  save_results(out, cross_validate(models, example(), {.folds = 2}), "one");
  EXPECT_EQ(Json::parse(read_file(out / "metrics.json"))["models"][1]["model"], "other");
  EXPECT_EQ(Json::parse(read_file(out / "other/metrics.json"))["accuracy"], 0.75);
  EXPECT_EQ(read_file(out / "other/predictions.csv"), read_file(out / "nearest/predictions.csv"));

  const auto refusal = [&](const char* run) { return error_of([&] { check_results_replaceable(out, models, run); }); };
  EXPECT_EQ(refusal("one"), "no error");
  EXPECT_THAT(refusal("two"), HasSubstr("out/metrics.json: holds the results of a different run"));
  write_file(out / "other/metrics.json", "[someone else's");
  EXPECT_THAT(refusal("one"), HasSubstr("other/metrics.json"));
}

TEST(Outputs, CheckingLeavesNothingBehind) {
  const TemporaryFolder folder;
  check_writable(folder / "a/b/file");
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
  write_file(folder / "file", "kept");
  check_writable(folder / "file");
  EXPECT_EQ(read_file(folder / "file"), "kept");
  EXPECT_THAT(error_of([&] { check_writable(folder / "file/below"); }), HasSubstr("below: cannot write it"));
}

}  // namespace
}  // namespace limbic
