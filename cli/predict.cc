#include <algorithm>
#include <numeric>

#include "cli/commands.h"
#include "cli/runs.h"
#include "limbic/datasets/text.h"
#include "limbic/train/evaluation.h"
#include "limbic/train/reports.h"

namespace limbic::cli {
namespace {

/// "sad 0.81, calm 0.12, ...", the most probable first.
std::string ranking(const Prediction& prediction, std::span<const std::string> classes) {
  std::vector<std::size_t> order(classes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t c) { return std::pair(-prediction.probabilities[c], c); });
  std::vector<std::string> parts;
  parts.reserve(order.size());
  for (const std::size_t c : order) parts.push_back(fmt::format("{} {:.2f}", classes[c], prediction.probabilities[c]));
  return listed(parts);
}

}  // namespace

int predict_command(Parser& parser) {
  Path model_file;
  std::vector<Path> files;
  bool json = false;
  parser.required("M.safetensors", &model_file, model_file_help);
  parser.required("FILE", &files, "Sound or video files, or folders of frames");
  parser.flag("--json", &json, "A line of JSON for each file: its name, label and probabilities");
  const CommonOptions common = parser.parse();

  const Model model = Model::load(model_file, common.device());
  if (model.generated) print_warning(fmt::format("{} was trained on generated data", model_file.string()));
  const PredictedFiles result = predict_files(model, files, progress());
  for (const auto& [file, prediction] : result.predictions) {
    print_text(json
                   ? prediction_json(file, prediction, model.classes)
                   : fmt::format("{}: {} ({})\n", file.string(), prediction.label, ranking(prediction, model.classes)));
  }
  return print_errors(result.unusable);
}

}  // namespace limbic::cli
