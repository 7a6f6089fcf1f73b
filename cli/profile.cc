#include "cli/profile.h"

#include <algorithm>
#include <functional>

#include "cli/console.h"

namespace limbic::cli {
namespace {

struct Columns {
  bool layer, kernel;
};

std::string rate(double amount, double seconds) {
  return amount > 0 && seconds > 0 ? fmt::format("{:.1f}", amount / seconds / 1e9) : "";
}

void print_entries(const std::vector<ProfileEntry>& entries, Columns columns, double all_seconds, Index steps) {
  Table rows{{"layer", "pass", "kernel", "calls", "ms", "share", "GFLOP/s", "GB/s"}};
  for (const ProfileEntry& entry : entries) {
    rows.push_back({entry.layer.empty() ? "outside layers" : entry.layer, name_of(entry.pass), entry.kernel,
                    std::to_string(entry.calls / steps), fmt::format("{:.3f}", 1000 * entry.seconds / steps),
                    fmt::format("{:.1f}%", 100 * entry.seconds / all_seconds), rate(entry.flops, entry.seconds),
                    rate(entry.bytes, entry.seconds)});
  }
  for (std::vector<std::string>& row : rows) {
    if (!columns.kernel) row.erase(row.begin() + 2);
    if (!columns.layer) row.erase(row.begin());
  }
  print_table(rows, columns.layer && columns.kernel ? 3 : 2);
}

std::vector<ProfileEntry> at_least(double seconds, std::vector<ProfileEntry> entries) {
  std::erase_if(entries, [&](const ProfileEntry& entry) { return entry.seconds < seconds; });
  return entries;
}

std::vector<ProfileEntry> slowest_first(std::vector<ProfileEntry> entries) {
  std::ranges::sort(entries, std::greater(), &ProfileEntry::seconds);
  return entries;
}

/// In the order of the forward pass, with each layer's backward pass after its forward one.
std::vector<ProfileEntry> grouped_by_layer(const std::vector<ProfileEntry>& entries) {
  std::vector<ProfileEntry> grouped = entries;
  std::ranges::sort(grouped, {}, [&](const ProfileEntry& entry) {
    return std::pair(std::ranges::find(entries, entry.layer, &ProfileEntry::layer), entry.pass);
  });
  return grouped;
}

}  // namespace

void print_profile(const Profile& profile, Index steps) {
  const double in_kernels = profile.total().seconds;
  print("\nKernels took {:.3f} of {:.3f} ms{}. Shares are of the kernels' time.\n", 1000 * in_kernels / steps,
        1000 * profile.seconds / steps, steps > 1 ? " a step" : "");
  print("\nBy layer, from 0.01% up:\n");
  print_entries(grouped_by_layer(at_least(1e-4 * in_kernels, profile.by_layer())), {.layer = true}, in_kernels, steps);
  print("\nBy kernel:\n");
  print_entries(slowest_first(profile.by_kernel()), {.kernel = true}, in_kernels, steps);
  print("\nBy both, from 1% up:\n");
  print_entries(slowest_first(at_least(0.01 * in_kernels, profile.entries)), {.layer = true, .kernel = true},
                in_kernels, steps);
}

}  // namespace limbic::cli
