#include "cli/commands.h"
#include "cli/runs.h"
#include "limbic/datasets/repeats.h"
#include "limbic/train/evaluation.h"
#include "limbic/train/outputs.h"
#include "limbic/train/run_files.h"

namespace limbic::cli {

int eval_command(Parser& parser) {
  Path model_file;
  Path data;
  Path out;
  bool force = false;
  parser.required("M.safetensors", &model_file, model_file_help);
  parser.required("DATA", &data, data_help);
  parser.required("--out DIR", &out, results_help);
  parser.flag("--force", &force, force_help);
  const CommonOptions common = parser.parse();
  check_writable(out / "metrics.json");

  const Model model = Model::load(model_file, common.device());
  const std::string job = fmt::format("eval {}", content_hash(model_file));
  const Results results = evaluate(model, read_corpus(data), common.cache, progress());
  const std::string run = run_id(results.corpus, {&model.type, 1}, results.seed, job);
  if (!force) check_results_replaceable(out, {&model.type, 1}, run);
  save_results(out, results, run);
  print_results(results);
  print("\nThe report is {}\n", (out / "report.html").string());
  return 0;
}

}  // namespace limbic::cli
