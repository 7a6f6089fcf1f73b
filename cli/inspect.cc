#include <algorithm>
#include <numeric>

#include "cli/commands.h"
#include "limbic/datasets/inspection.h"
#include "limbic/datasets/text.h"

namespace limbic::cli {
namespace {

void print_shares(const std::string& heading, const std::vector<Share>& shares) {
  Table rows = {{heading, "clips", "seconds", "mean"}};
  for (const auto& [name, clips, seconds] : shares) {
    rows.push_back(
        {name, std::to_string(clips), fmt::format("{:.1f}", seconds), fmt::format("{:.2f}", seconds / clips)});
  }
  print("\n");
  print_table(rows);
}

void print_contents(Inspection found) {
  std::vector<double>& durations = found.durations;
  std::ranges::sort(durations);
  print("Durations: {:.2f} s to {:.2f} s, median {:.2f} s, {:.1f} minutes in all\n", durations.front(),
        durations.back(), std::midpoint(durations[(durations.size() - 1) / 2], durations[durations.size() / 2]),
        std::accumulate(durations.begin(), durations.end(), 0.0) / 60);
  for (const auto& [format, clips] : found.formats) print("{} with {}\n", counted(clips, "clip"), format);
  print_shares("class", found.classes);
  if (!found.subjects.empty()) print_shares("subject", found.subjects);
}

}  // namespace

int inspect_command(Parser& parser) {
  Path data;
  parser.required("DATA", &data, data_help);
  parser.parse();

  const Inspection found = inspect(read_corpus(data), progress());
  const Corpus& corpus = found.corpus;
  print("{}\n", describe(corpus));
  if (!corpus.clips.empty()) print_contents(found);
  print("\nDuplicates: {}\n", found.duplicates.empty() ? "none" : counted(std::ssize(found.duplicates), "group"));
  for (const auto& group : found.duplicates) print("  {}\n", listed(group, std::ssize(group)));
  print("Unusable files: {}\n", corpus.unusable.empty() ? "none" : std::to_string(corpus.unusable.size()));
  for (const UnusableFile& file : corpus.unusable) print("  {}\n", to_string(file));
  for (const std::string& note : corpus.notes) print("Note: {}\n", note);
  if (corpus.clips.empty()) throw FileError(data, "no clip is usable");
  return 0;
}

}  // namespace limbic::cli
