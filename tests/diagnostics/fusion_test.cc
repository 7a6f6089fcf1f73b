#include "limbic/diagnostics/generated_corpus.h"
#include "limbic/models/configure.h"
#include "limbic/train/cross_validation.h"
#include "tests/support/support.h"

namespace limbic {
namespace {

TEST(Fusion, BeatsEachModalityWhenEachShowsHalfOfTheClass) {
  const TemporaryFolder folder;
  const Path manifest =
      generate_corpus(folder / "corpus", {.subjects = 8, .clips = 2, .seconds = 1.2, .cues = Cues::split});
  std::vector<ModelType> models{model_type("audio"), model_type("video"), model_type("decision-fusion")};
  const std::vector<Assignment> small{{"window", "0.8"},   {"overlap", "0.75"},      {"batch", "8"},
                                      {"epochs", "14"},    {"encoders", "8"},        {"frame_rate", "5"},
                                      {"filters", "8,16"}, {"rnn_units", "32"},      {"mlp", "32"},
                                      {"shift", "0"},      {"face_scaling", "frame"}};
  configure(models, small);
  const LoadedCorpus data = load_corpus(read_corpus(manifest), inputs_of(models), {.cache = {}});
  const Results results = cross_validate(models, data, {.folds = 2});
  const auto accuracy = [&](int model) { return results.models[model].over_folds(&Scores::accuracy).mean; };
  EXPECT_GT(accuracy(0), 0.35);  // chance is 0.25
  EXPECT_GT(accuracy(1), 0.35);
  EXPECT_GT(accuracy(2), std::max(accuracy(0), accuracy(1)) + 0.15);
}

}  // namespace
}  // namespace limbic
