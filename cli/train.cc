#include "cli/commands.h"
#include "cli/profile.h"
#include "cli/runs.h"
#include "limbic/train/outputs.h"
#include "limbic/train/run_files.h"
#include "limbic/train/training.h"

namespace limbic::cli {

int train_command(Parser& parser) {
  Path data;
  std::string name;
  Path out;
  bool force = false;
  bool profile = false;
  parser.required("DATA", &data, data_help);
  parser.required("--model NAME", &name, "One of: " + model_names());
  parser.required("--out M.safetensors", &out, "The model file to write");
  parser.flag("--force", &force, force_help);
  parser.flag("--profile", &profile, profile_help);
  parser.take_settings();
  const CommonOptions common = parser.parse();
  const ModelType type = configured_model(name, common);
  const Device device = common.device();
  check_writable(out);

  const LoadedCorpus loaded =
      load_corpus(read_corpus(data), inputs_of({&type, 1}), {.cache = common.cache}, progress());
  const std::string run = run_id(loaded.corpus, {&type, 1}, common.seed, "train");
  if (!force) check_model_replaceable(out, run);

  std::optional<Profiler> profiler;
  if (profile) profiler.emplace();
  train_model(type, loaded, {.seed = common.seed, .device = device, .progress = progress()}).save(out, run);
  print("Trained {} on {}\nThe model is {}\n", type.name, describe(loaded.corpus), out.string());
  if (profiler) print_profile(profiler->profile());
  return 0;
}

}  // namespace limbic::cli
