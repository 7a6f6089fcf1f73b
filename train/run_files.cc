#include "limbic/train/run_files.h"

#include "limbic/datasets/repeats.h"
#include "limbic/kernels/parallel.h"
#include "limbic/train/html_report.h"
#include "limbic/train/reports.h"

namespace limbic {
namespace {

constexpr const char* how_to_replace = "name another place with --out, or replace it with --force";

bool is_file(const Path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

void check_folder(const Path& folder, const std::string& run) {
  const Path metrics = folder / "metrics.json";
  if (is_file(metrics) && run_of_metrics(read_file(metrics)) == run) return;
  for (const Path& file : {metrics, folder / "predictions.csv", folder / "report.html"}) {
    if (is_file(file)) throw FileError(file, "holds the results of a different run: {}", how_to_replace);
  }
}

}  // namespace

std::string run_id(const Corpus& loaded, std::span<const ModelType> models, std::uint64_t seed, std::string_view job) {
  std::uint64_t hash = hash_of(fmt::format("{} {} {} {}", LIMBIC_VERSION, thread_count(), seed, job));
  for (const ModelType& type : models) hash = hash_of(type.name + type.settings.to_json(), hash);
  for (const Clip& clip : loaded.clips) {
    hash = hash_of(clip.subject, hash_of(loaded.classes.at(clip.label), hash));
    for (const std::uint64_t features : clip.fingerprint.features) hash = hash_of(std::to_string(features), hash);
  }
  return fmt::format("{:016x}", hash);
}

// In each folder metrics.json comes first, so that a run that is killed in between still knows the folder for its own.
void save_results(const Path& folder, const Results& results, const std::string& run) {
  const bool is_comparison = results.models.size() > 1;
  if (is_comparison) {
    write_file(folder / "metrics.json", comparison_json(results, run));
    std::filesystem::remove(folder / "predictions.csv");  // of a run that this one replaces
  }
  for (const ModelResult& model : results.models) {
    const Path own = is_comparison ? folder / model.name : folder;
    write_file(own / "metrics.json", metrics_json(results, model, run));
    write_file(own / "predictions.csv", predictions_csv(results, model));
  }
  write_file(folder / "report.html", html_report(results));
}

void check_results_replaceable(const Path& folder, std::span<const ModelType> models, const std::string& run) {
  check_folder(folder, run);
  if (models.size() == 1) return;
  for (const ModelType& type : models) check_folder(folder / type.name, run);
}

void check_model_replaceable(const Path& file, const std::string& run) {
  if (!is_file(file)) return;
  std::string earlier;
  try {
    earlier = load_safetensors(file).metadata["run"];
  } catch (const FileError&) {
    throw FileError(file, "exists, and is no model: {}", how_to_replace);
  }
  if (earlier != run) throw FileError(file, "holds the model of a different run: {}", how_to_replace);
}

}  // namespace limbic
