#include "cli/commands.h"
#include "cli/profile.h"
#include "cli/runs.h"
#include "limbic/diagnostics/step_timing.h"
#include "limbic/kernels/parallel.h"

namespace limbic::cli {

int bench_command(Parser& parser) {
  std::string what;
  std::string name;
  StepOptions options;
  bool json = false;
  parser.required("WHAT", &what, "step: forward, backward and the update, as in training");
  parser.required("NAME", &name, "gru, lstm or a model: " + model_names());
  parser.optional("--batch N", &options.batch, "Windows in a step; default: 32");
  parser.optional("--frames N", &options.frames, "Of a video window, or steps of a sequence; default: 50");
  parser.optional("--size N", &options.size, "Side of a face crop, in pixels; default: 48");
  parser.optional("--seconds S", &options.seconds, "How long to go on timing; default: 2");
  parser.flag("--json", &json, "Print ms_per_step and parameters as JSON");
  parser.flag("--profile", &options.profile, profile_help);
  parser.take_settings();
  const CommonOptions common = parser.parse();
  options.settings = assignments_of(common);
  if (what != "step")
    throw UsageError("there is no benchmark \"{}\": use limbic bench step NAME, or limbic bench kernels", what);
  options.device = common.device();

  if (json && options.profile) throw UsageError("--profile prints tables, so it cannot go with --json");
  const StepTiming timing = time_training_step(name, options);
  if (json) {
    print("{{\"ms_per_step\": {:.6g}, \"parameters\": {}}}\n", timing.ms_per_step, timing.parameters);
  } else {
    const std::string where = options.device == Device::cuda ? "cuda" : fmt::format("threads {}", thread_count());
    print("{}: {:.3f} ms a step (median of {}; batch {}, {}), {} parameters\n", name, timing.ms_per_step, timing.steps,
          options.batch, where, timing.parameters);
  }
  if (options.profile) print_profile(timing.profile, timing.steps);
  return 0;
}

}  // namespace limbic::cli
