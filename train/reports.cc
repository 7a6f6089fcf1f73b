#include "limbic/train/reports.h"

#include <nlohmann/json.hpp>

#include "limbic/features/csv_text.h"

namespace limbic {
namespace {

using Json = nlohmann::ordered_json;

/// A file's name need not be UTF-8, but JSON must be.
std::string text_of(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json mean_scores(const ModelResult& model) {
  Json json = {{"model", model.name}};
  Json deviation;
  for (const auto& [key, score] :
       {std::pair("accuracy", &Scores::accuracy), {"uar", &Scores::uar}, {"macro_f1", &Scores::macro_f1}}) {
    json[key] = model.over_folds(score).mean;
    deviation[key] = model.over_folds(score).deviation;
  }
  json["deviation"] = deviation;
  return json;
}

Json fold_json(const FoldResult& fold) {
  Json json = {{"test_subjects", fold.test_subjects},
               {"accuracy", fold.scores.accuracy},
               {"uar", fold.scores.uar},
               {"macro_f1", fold.scores.macro_f1},
               {"test_clips", fold.scores.clips}};
  if (fold.train_clips > 0) json["train_clips"] = fold.train_clips;
  for (const Epoch& epoch : fold.epochs) {
    json["loss"].push_back(epoch.loss);
    if (epoch.validation_loss) json["validation_loss"].push_back(*epoch.validation_loss);
  }
  return json;
}

/// What all models of a run share.
void add_circumstances(Json& json, const Results& results, const std::string& run) {
  const Corpus& corpus = results.corpus;
  json["split"] = results.split;
  json["seed"] = results.seed;
  json["data"] = corpus.location.string();
  json["generated"] = corpus.generated;
  json["clips"] = corpus.clips.size();
  json["unusable"] = Json::array();
  for (const auto& [name, cause] : corpus.unusable) json["unusable"].push_back({{"file", name}, {"cause", cause}});
  json["notes"] = corpus.notes;
  json["version"] = LIMBIC_VERSION;
  json["run"] = run;
}

}  // namespace

std::string metrics_json(const Results& results, const ModelResult& model, const std::string& run) {
  const std::vector<std::string>& classes = results.corpus.classes;
  const Scores pooled = model.pooled();
  Json json = mean_scores(model);
  json["classes"] = classes;
  json["confusion"] = pooled.confusion;
  for (std::size_t c = 0; c < classes.size(); ++c) {
    const ClassScores& own = pooled.classes[c];
    json["per_class"][classes[c]] = {
        {"clips", own.clips}, {"recall", own.recall}, {"precision", own.precision}, {"f1", own.f1}};
  }
  for (const FoldResult& fold : model.folds) json["folds"].push_back(fold_json(fold));
  json["settings"] = Json::parse(model.settings.to_json());
  add_circumstances(json, results, run);
  return text_of(json, 2);
}

std::string comparison_json(const Results& results, const std::string& run) {
  Json json;
  for (const ModelResult& model : results.models) json["models"].push_back(mean_scores(model));
  add_circumstances(json, results, run);
  return text_of(json, 2);
}

std::string run_of_metrics(std::string_view json) {
  const auto only_the_top = [](int depth, Json::parse_event_t, Json&) { return depth <= 1; };
  const Json parsed = Json::parse(json, only_the_top, false);
  return parsed.contains("run") && parsed["run"].is_string() ? parsed["run"].get<std::string>() : "";
}

std::string predictions_csv(const Results& results, const ModelResult& model) {
  const Corpus& corpus = results.corpus;
  std::vector<std::string> rows(corpus.clips.size());
  for (std::size_t fold = 0; fold < model.folds.size(); ++fold) {
    for (const TestedClip& tested : model.folds[fold].tested) {
      const Clip& clip = corpus.clips.at(tested.clip);
      std::string& row = rows[tested.clip];
      row = fmt::format("{},{},{},{},{}", csv_field(clip.name), csv_field(clip.subject), fold + 1,
                        csv_field(corpus.classes[clip.label]), csv_field(corpus.classes[tested.predicted]));
      for (const float probability : tested.probabilities) row += fmt::format(",{}", probability);
      row += '\n';
    }
  }
  std::string text = "file,subject,fold,label,predicted";
  for (const std::string& name : corpus.classes) text += ',' + csv_field("p_" + name);
  text += '\n';
  for (const std::string& row : rows) text += row;
  return text;
}

std::string prediction_json(const Path& file, const Prediction& prediction, std::span<const std::string> classes) {
  Json json = {{"file", file.string()}, {"label", prediction.label}};
  for (std::size_t c = 0; c < classes.size(); ++c) json["probabilities"][classes[c]] = prediction.probabilities.at(c);
  return text_of(json, -1);
}

}  // namespace limbic
