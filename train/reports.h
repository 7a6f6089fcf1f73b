#pragma once

#include "limbic/models/model.h"
#include "limbic/train/results.h"

// Results as text for other programs. docs/commands.md lists the keys and columns.

namespace limbic {

/// metrics.json of one model. `run` is the run_id() of the results.
std::string metrics_json(const Results& results, const ModelResult& model, const std::string& run);

/// metrics.json of a comparison: each model's scores, under "models".
std::string comparison_json(const Results& results, const std::string& run);

/// The "run" of either kind of metrics.json. Empty if the text is something else.
std::string run_of_metrics(std::string_view json);

/// predictions.csv: a row for each tested clip, in the corpus's order.
std::string predictions_csv(const Results& results, const ModelResult& model);

/// One line: {"file", "label", "probabilities": {class: p}}.
std::string prediction_json(const Path& file, const Prediction& prediction, std::span<const std::string> classes);

}  // namespace limbic
