#include "limbic/diagnostics/demo.h"

#include <algorithm>

#include "cli/commands.h"
#include "cli/runs.h"

namespace limbic::cli {

int demo_command(Parser& parser) {
  DemoOptions options;
  parser.optional("--out DIR", &options.folder, "Keep the corpus, the report and the model here");
  bool split_cues = false;
  parser.flag("--split-cues", &split_cues, "Voice and face each show only half of the class, so it takes fusion");
  parser.flag("--force", &options.force, force_help);
  parser.take_settings();
  const CommonOptions common = parser.parse();
  options.cues = split_cues ? Cues::split : Cues::shared;
  options.settings = assignments_of(common);
  options.run = {.seed = common.seed, .device = common.device(), .progress = progress()};

  print(
      "This demo generates video files of synthetic voices and drawn faces, and runs the whole job on them.\n"
      "Its scores say nothing of real people.\n\n");
  const DemoOutcome demo = run_demo(options);
  print_results(demo.results);

  print("\n{}, trained on all clips, saved and loaded again, on a new generated speaker:\n", demo.model.type.name);
  Table rows = {{"file", "true", "predicted", "probability"}};
  for (std::size_t i = 0; i < demo.predictions.size(); ++i) {
    const Clip& clip = demo.strangers.clips[i];
    rows.push_back({clip.name, demo.strangers.classes[clip.label], demo.predictions[i].label,
                    fmt::format("{:.2f}", std::ranges::max(demo.predictions[i].probabilities))});
  }
  print_table(rows, 3);
  if (options.folder.empty()) {
    print("\nTo keep the files and see the report, run: limbic demo --out DIR\n");
  } else {
    print("\nThe report is {}\n", (options.folder / "results" / "report.html").string());
  }
  return 0;
}

}  // namespace limbic::cli
