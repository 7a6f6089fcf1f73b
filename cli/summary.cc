#include "cli/commands.h"
#include "cli/runs.h"
#include "limbic/datasets/text.h"
#include "limbic/models/model.h"

namespace limbic::cli {
namespace {

/// "1,852,198"
std::string grouped(Index number) {
  std::string digits = std::to_string(number);
  for (Index at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return digits;
}

void print_layers(const Classifier& classifier) {
  Table rows = {{"name", "layer", "output", "parameters", "FLOPs"}};
  for (const auto& input : classifier.inputs())
    rows.push_back({input->name(), "input", to_string(input->window_shape())});
  Index parameters = 0;
  Index flops = 0;
  for (const LayerSummary& layer : classifier.summary()) {
    rows.push_back(
        {layer.name, layer.description, to_string(layer.output), grouped(layer.parameters), grouped(layer.flops)});
    parameters += layer.parameters;
    flops += layer.flops;
  }
  print("\n");
  print_table(rows, 3);
  print("\n{} parameters; {} FLOPs for one window, forward\n\n", grouped(parameters), grouped(flops));
}

void print_settings(const Settings& settings) {
  Table rows = {{"setting", "value", "meaning"}};
  for (const Setting& setting : settings.all()) {
    rows.push_back(
        {setting.key, setting.text(), setting.help + (setting.choices.empty() ? "" : ": ") + listed(setting.choices)});
  }
  print_table(rows, 3);
}

}  // namespace

int summary_command(Parser& parser) {
  std::string name;
  Index classes = 6;
  parser.required("NAME", &name, "A model file, or one of: " + model_names());
  parser.optional("--classes N", &classes, "For a model by name; default: 6");
  parser.take_settings();
  const CommonOptions common = parser.parse();
  if (classes < 2 || classes > 100000) throw UsageError("--classes must be 2 to 100000, not {}", classes);

  std::error_code ignored;
  const bool is_file = name.find_first_of("./") != name.npos || std::filesystem::is_regular_file(name, ignored);
  if (is_file && !assignments_of(common).empty()) throw UsageError("the settings of a model file cannot be changed");
  Model model = is_file ? Model::load(name) : Model{configured_model(name, common)};
  print("{}: {}\n", model.type.name, model.type.description);
  if (is_file) {
    print("Classes: {}\n", listed(model.classes, std::ssize(model.classes)));
    print("Trained on {} data{}{}\n", model.generated ? "generated" : "recorded",
          model.subjects.empty() ? "" : " of the subjects ", listed(model.subjects));
  } else {
    print("With {} classes\n", classes);
    model.classifier = model.type.make(classes, Random(common.seed));
  }
  print_layers(*model.classifier);
  print_settings(model.type.settings);
  return 0;
}

}  // namespace limbic::cli
