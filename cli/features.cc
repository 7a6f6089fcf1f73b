#include "cli/commands.h"
#include "limbic/datasets/feature_sets.h"
#include "limbic/train/outputs.h"

namespace limbic::cli {

int features_command(Parser& parser) {
  std::string set;
  std::vector<Path> files;
  Path out;
  bool windows = false;
  parser.required("SET", &set, "The feature set: is10");
  parser.required("FILE", &files, "Sound or video files");
  parser.required("--out F.csv|F.arff|F.npy", &out, "The table to write");
  parser.flag("--windows", &windows, "A row for each window, not for each file");
  parser.parse();
  FeatureTable::check_extension(out);
  check_writable(out);

  const ExtractedFeatures features =
      extract_features(set, files, windows ? std::optional(Windowing()) : std::nullopt, progress());
  const int code = print_errors(features.unusable);
  if (features.table.row_count() > 0) features.table.save(out);
  return code;
}

}  // namespace limbic::cli
