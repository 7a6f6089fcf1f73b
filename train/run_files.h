#pragma once

#include "limbic/models/model.h"
#include "limbic/train/results.h"

// What a run leaves on disk. Each file names the run that made it, so that a repeat of that run may replace it while
// any other must ask. The checks are separate from the saving, so that they can come before the work.

namespace limbic {

/// A hash of all that a run's outcome depends on: the loaded clips, the models and their settings, the seed, limbic's
/// version, the number of threads, and the `job`, which is anything else.
std::string run_id(const Corpus& loaded, std::span<const ModelType> models, std::uint64_t seed, std::string_view job);

/// Writes metrics.json, predictions.csv and report.html. With several models, each has the first two in a subfolder of
/// its name, and metrics.json compares them.
void save_results(const Path& folder, const Results& results, const std::string& run);

/// Throws FileError if save_results() for these models would replace anything that another run, or program, wrote.
void check_results_replaceable(const Path& folder, std::span<const ModelType> models, const std::string& run);

/// Throws FileError if the file exists, and is not what Model::save() wrote for this run.
void check_model_replaceable(const Path& file, const std::string& run);

}  // namespace limbic
