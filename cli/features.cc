#include "cli/commands.h"
#include "cli/runs.h"
#include "limbic/datasets/feature_sets.h"
#include "limbic/models/network_classifier.h"
#include "limbic/train/outputs.h"

namespace limbic::cli {
namespace {

/// The windows that a network with these settings would get.
Windowing configured_windowing(std::span<const Assignment> assignments) {
  const Settings all = network_settings();
  ModelType windows{.name = "windows"};
  for (const Setting& setting : all.all()) {
    if (setting.key == "window" || setting.key == "overlap") windows.settings = windows.settings + Settings{setting};
  }
  for (const std::string& warning : configure({&windows, 1}, assignments)) print_warning(warning);
  return windowing_of(windows.settings);
}

}  // namespace

int features_command(Parser& parser) {
  std::string set;
  std::vector<Path> files;
  Path out;
  bool windows = false;
  parser.required("SET", &set, "The feature set: is10");
  parser.required("FILE", &files, "Sound or video files");
  parser.required("--out F.csv|F.arff|F.npy", &out, "The table to write");
  parser.flag("--windows", &windows, "A row for each window, not for each file; the settings window and overlap apply");
  parser.take_settings();
  const std::vector<Assignment> assignments = assignments_of(parser.parse());
  if (!windows && !assignments.empty()) throw UsageError("settings apply only with --windows");
  const Windowing windowing = configured_windowing(assignments);
  FeatureTable::check_extension(out);
  check_writable(out);

  const ExtractedFeatures features =
      extract_features(set, files, windows ? std::optional(windowing) : std::nullopt, progress());
  const int code = print_errors(features.unusable);
  if (features.table.row_count() > 0) features.table.save(out);
  return code;
}

}  // namespace limbic::cli
