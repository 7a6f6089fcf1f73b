#pragma once

#include "cli/parser.h"
#include "limbic/models/configure.h"
#include "limbic/train/results.h"

// What the commands that make and test models share.

namespace limbic::cli {

inline constexpr const char* model_file_help = "A model that limbic train wrote";
inline constexpr const char* results_help = "The folder for metrics.json, predictions.csv and report.html";
inline constexpr const char* force_help = "Replace what a different run left at --out";

/// "audio, video, ..."
std::string model_names();

/// From --config, then --set and --epochs.
std::vector<Assignment> assignments_of(const CommonOptions& options);

/// The models named in "a,b,c", with the user's settings.
std::vector<ModelType> configured_models(const std::string& names, const CommonOptions& options);
ModelType configured_model(const std::string& name, const CommonOptions& options);

/// The data; each model's folds and confusion matrix; and last, one table of all models' scores.
void print_results(const Results& results);

}  // namespace limbic::cli
