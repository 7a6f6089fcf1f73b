#include "limbic/models/model.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace limbic {
namespace {

using Json = nlohmann::json;

/// Goes up when a file that this version writes would be misread by an earlier one. docs/model-files.md has the format.
constexpr int format_version = 1;

std::string json_list(const std::vector<std::string>& names) {
  return Json(names).dump(-1, ' ', false, Json::error_handler_t::replace);
}

Model from_contents(const TensorFile& contents, Device device, std::span<const ModelType> known) {
  const auto field = [&](const std::string& key) -> const std::string& {
    const auto found = contents.metadata.find(key);
    if (found == contents.metadata.end()) throw Error("not a limbic model: its metadata has no \"{}\"", key);
    return found->second;
  };
  if (field("format_version") != std::to_string(format_version)) {
    throw Error("it has format version {}, and this limbic reads version {}; use a newer limbic",
                field("format_version"), format_version);
  }
  Model model{model_type(field("architecture"), known), Json::parse(field("classes"))};
  if (model.classes.size() < 2) throw Error("damaged: it names fewer than two classes");
  model.type.settings.set_from_json(field("settings"));
  Json::parse(field("subjects")).get_to(model.subjects);
  model.generated = field("data") == "generated";
  model.classifier = model.type.make(std::ssize(model.classes), Random(0), device);
  model.classifier->load_state(contents.tensors);
  return model;
}

}  // namespace

Prediction Model::predict(const Source& source) const {
  Prediction prediction;
  Dataset::Entry entry{.clip = {.name = source.path.string(), .source = source}};
  for (const auto& extractor : classifier->inputs()) {
    const Track& track = entry.tracks[extractor->name()] = extractor->extract(source);
    for (const std::string& warning : track.warnings) {
      if (std::ranges::count(prediction.warnings, warning) == 0) prediction.warnings.push_back(warning);
    }
  }
  if (shared_windows(entry.tracks).empty()) throw FileError(source.path, "{}", no_shared_window);
  prediction.probabilities = classifier->probabilities(Dataset(classes, {std::move(entry)})).to_vector();
  if (!std::ranges::all_of(prediction.probabilities, [](float p) { return std::isfinite(p); })) {
    throw FileError(source.path, "the model gives no finite probabilities for it");
  }
  prediction.label = classes[std::ranges::max_element(prediction.probabilities) - prediction.probabilities.begin()];
  return prediction;
}

void Model::save(const Path& file, const std::string& run) const {
  save_safetensors(file, {classifier->state(),
                          {{"format_version", std::to_string(format_version)},
                           {"written_by", "limbic " LIMBIC_VERSION},
                           {"run", run},
                           {"architecture", type.name},
                           {"settings", type.settings.to_json()},
                           {"classes", json_list(classes)},
                           {"subjects", json_list(subjects)},
                           {"data", generated ? "generated" : "recorded"}}});
}

Model Model::load(const Path& file, Device device, std::span<const ModelType> known) {
  const TensorFile contents = load_safetensors(file);
  try {
    return from_contents(contents, device, known);
  } catch (const Json::exception&) {
    throw FileError(file, "damaged: its classes or subjects are not lists of names");
  } catch (const Error& error) {
    throw FileError(file, "{}", error.what());
  }
}

}  // namespace limbic
