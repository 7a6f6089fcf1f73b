#include <charconv>

#include "cli/commands.h"
#include "cli/profile.h"
#include "cli/runs.h"
#include "limbic/train/cross_validation.h"
#include "limbic/train/outputs.h"
#include "limbic/train/run_files.h"

namespace limbic::cli {
namespace {

FoldOptions fold_options(const std::string& count, const std::string& split, std::uint64_t seed) {
  if (split != "subject" && split != "clip") throw UsageError("--split must be subject or clip, not \"{}\"", split);
  FoldOptions options{leave_one_subject_out, split == "clip" ? SplitBy::clip : SplitBy::subject, seed};
  if (count == "loso" || count == "LOSO") return options;
  const char* end = count.data() + count.size();
  if (std::from_chars(count.data(), end, options.folds).ptr != end || options.folds < 2) {
    throw UsageError("--folds must be loso or a whole number from 2 up, not \"{}\"", count);
  }
  return options;
}

}  // namespace

int cv_command(Parser& parser) {
  Path data;
  std::string names;
  Path out;
  std::string count = "5";
  std::string split = "subject";
  bool validate = false;
  bool force = false;
  bool profile = false;
  parser.required("DATA", &data, data_help);
  parser.required("--model NAME[,NAME...]", &names, "One or several of: " + model_names());
  parser.required("--out DIR", &out, results_help);
  parser.optional("--folds N|loso", &count, "loso leaves one subject out; default: 5");
  parser.optional("--split subject|clip", &split, "clip lets a person be on both sides; default: subject");
  parser.flag("--validate", &validate, "For choosing settings: score validation subjects inside each training fold");
  parser.flag("--force", &force, force_help);
  parser.flag("--profile", &profile, profile_help);
  parser.take_settings();
  const CommonOptions common = parser.parse();
  FoldOptions folds = fold_options(count, split, common.seed);
  folds.validation = validate;
  const std::vector<ModelType> models = configured_models(names, common);
  const Device device = common.device();
  check_writable(out / "metrics.json");

  Corpus corpus = read_corpus(data);
  if (corpus.classes.size() > 1) folds_of(corpus, folds);  // refuses an impossible split before the work
  const LoadedCorpus loaded = load_corpus(std::move(corpus), inputs_of(models), {.cache = common.cache}, progress());
  const std::string run = run_id(loaded.corpus, models, common.seed, to_string(folds));
  if (!force) check_results_replaceable(out, models, run);

  std::optional<Profiler> profiler;
  if (profile) profiler.emplace();
  const Results results =
      cross_validate(models, loaded, folds, {.seed = common.seed, .device = device, .progress = progress()});
  save_results(out, results, run);
  print_results(results);
  print("\nThe report is {}\n", (out / "report.html").string());
  if (profiler) print_profile(profiler->profile());
  return 0;
}

}  // namespace limbic::cli
