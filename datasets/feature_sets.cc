#include "limbic/datasets/feature_sets.h"

#include "limbic/datasets/file_jobs.h"
#include "limbic/datasets/is10_extractor.h"
#include "limbic/datasets/text.h"
#include "limbic/features/audio/is10.h"

namespace limbic {

ExtractedFeatures extract_features(const std::string& set, std::span<const Path> files,
                                   const std::optional<Windowing>& windowing, const Progress& progress) {
  if (name_key(set) != "is10") throw UsageError("there is no feature set \"{}\"; the sets are: is10", set);
  std::vector<Is10Windows> rows(files.size());
  const auto faults = run_file_jobs(std::ssize(files), "features", progress, [&](Index i) {
    rows[i] = read_is10({files[i]}, windowing.value_or(Windowing{.length = TimeSpan().end}));
  });

  ExtractedFeatures result{FeatureTable(is10_names())};
  for (std::size_t i = 0; i < files.size(); ++i) {
    const std::string name = files[i].string();
    const Is10Windows file = std::move(rows[i]);  // frees each file's rows as the table grows
    for (const std::string& warning : file.warnings) progress.warn(fmt::format("{}: {}", name, warning));
    if (faults[i]) {
      result.unusable.push_back({name, *faults[i]});
    } else if (windowing) {
      result.table.add(name, file.spans, file.features);
    } else {
      result.table.add(name, file.features);
    }
  }
  return result;
}

}  // namespace limbic
