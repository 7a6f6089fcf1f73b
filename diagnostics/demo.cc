#include "limbic/diagnostics/demo.h"

#include <cstdlib>

#include "limbic/train/cross_validation.h"
#include "limbic/train/run_files.h"

namespace limbic {
namespace {

/// The folder that was asked for, or a temporary one that is deleted with this object.
class WorkFolder {
 public:
  explicit WorkFolder(const Path& wanted) : path_(wanted), is_temporary_(wanted.empty()) {
    if (!is_temporary_) return;
    std::string name = std::filesystem::temp_directory_path() / "limbic-demo-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw FileError(name, "cannot make a temporary folder");
    path_ = name;
  }
  ~WorkFolder() {
    std::error_code ignored;
    if (is_temporary_) std::filesystem::remove_all(path_, ignored);
  }
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;

  Path operator/(const Path& name) const { return path_ / name; }

 private:
  Path path_;
  bool is_temporary_;
};

std::vector<ModelType> quick_models(const DemoOptions& options) {
  std::vector<Assignment> settings = {
      {"window", "0.8"}, {"overlap", "0.75"}, {"batch", "8"}, {"epochs", "24"}, {"frame_rate", "10"}};
  settings.insert(settings.end(), options.settings.begin(), options.settings.end());
  std::vector<ModelType> models = model_types();
  for (const std::string& warning : configure(models, settings)) options.run.progress.warn(warning);
  return models;
}

}  // namespace

DemoOutcome run_demo(const DemoOptions& options) {
  constexpr double seconds = 1.4;
  const RunOptions& run = options.run;
  const std::vector<ModelType> models = quick_models(options);
  const WorkFolder folder(options.folder);
  const Path model_file = folder / "model.safetensors";

  run.progress.step({"generating a corpus", 0, 1});
  const Path manifest =
      generate_corpus(folder / "corpus", {.subjects = 6, .clips = 3, .seconds = seconds, .cues = options.cues});
  const Path new_manifest =
      generate_corpus(folder / "new", {.seed = 1, .subjects = 1, .clips = 1, .seconds = seconds, .cues = options.cues});
  run.progress.step({"generating a corpus", 1, 1});

  const LoadedCorpus data = load_corpus(read_corpus(manifest), inputs_of(models), {.cache = {}}, run.progress);
  const std::string id = run_id(data.corpus, models, run.seed, "demo");
  if (!options.force) {
    check_results_replaceable(folder / "results", models, id);
    check_model_replaceable(model_file, id);
  }
  Results results = cross_validate(models, data, {.folds = 3}, run);
  save_results(folder / "results", results, id);
  train_model(model_type("decision-fusion", models), data, run).save(model_file, id);

  DemoOutcome outcome{std::move(results), Model::load(model_file, run.device), read_corpus(new_manifest)};
  for (const Clip& clip : outcome.strangers.clips) outcome.predictions.push_back(outcome.model.predict(clip.source));
  return outcome;
}

}  // namespace limbic
