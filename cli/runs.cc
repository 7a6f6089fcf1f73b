#include "cli/runs.h"

#include <algorithm>
#include <sstream>

#include "cli/console.h"
#include "limbic/datasets/text.h"

namespace limbic::cli {

std::string model_names() {
  std::vector<std::string> names;
  for (const ModelType& type : model_types()) names.push_back(type.name);
  return listed(names, std::ssize(names));
}

std::vector<Assignment> assignments_of(const CommonOptions& options) {
  std::vector<Assignment> assignments;
  if (!options.config.empty()) assignments = read_config(options.config);
  for (const std::string& text : options.settings) assignments.push_back(parse_assignment(text));
  return assignments;
}

std::vector<ModelType> configured_models(const std::string& names, const CommonOptions& options) {
  std::vector<ModelType> models;
  std::istringstream list(names);
  for (std::string name; std::getline(list, name, ',');) {
    ModelType type = model_type(name_key(name));
    if (std::ranges::count(models, type.name, &ModelType::name) > 0) throw UsageError("{} is named twice", type.name);
    models.push_back(std::move(type));
  }
  for (const std::string& warning : configure(models, assignments_of(options))) print_warning(warning);
  return models;
}

ModelType configured_model(const std::string& name, const CommonOptions& options) {
  if (name.find(',') != name.npos) throw UsageError("only cv takes several models, so name one, not \"{}\"", name);
  return configured_models(name, options).at(0);
}

void print_results(const Results& results) {
  print("{}\n", describe(results.corpus));
  for (const ModelResult& model : results.models) {
    print("\n{}, {}:\n", model.name, results.split);
    if (model.folds.size() > 1) {
      print_table(fold_table(model), 2);
      print("\n");
    }
    print_table(confusion_table(model, results.corpus.classes));
  }
  print("\nScores per clip{}:\n", results.models.at(0).folds.size() > 1 ? " (mean ± deviation over folds)" : "");
  print_table(score_table(results), 2);
}

}  // namespace limbic::cli
