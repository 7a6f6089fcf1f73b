#include "limbic/diagnostics/check.h"

#include <algorithm>

#include "cli/commands.h"

namespace limbic::cli {

int check_command(Parser& parser) {
  const CommonOptions common = parser.parse();
  const std::vector<CheckResult> results = check_ops(op_cases(common.seed), common.device());

  // A row for each op, and a column for each target.
  Table rows = {{"op", "cases"}};
  for (const CheckResult& result : results) {
    if (std::ranges::count(rows[0], result.target) == 0) rows[0].push_back(result.target);
  }
  for (const CheckResult& result : results) {
    if (rows.back()[0] != result.op) rows.push_back({result.op, std::to_string(result.cases)});
    rows.back().resize(rows[0].size(), "-");
    rows.back()[std::ranges::find(rows[0], result.target) - rows[0].begin()] =
        fmt::format("{}{:.1e}", result.passed() ? "" : "FAILED ", result.error);
  }
  print(
      "The largest relative error of each op: of the float64 reference's gradients against finite differences\n"
      "(slopes), and of each SIMD target or GPU precision against that reference.\n\n");
  print_table(rows);

  Index failures = 0;
  for (const CheckResult& result : results) {
    if (result.passed()) continue;
    ++failures;
    print_error(fmt::format("{} on {}: the error is {:.1e}, over the limit of {:.0e}, in {}", result.op, result.target,
                            result.error, result.tolerance, result.worst_case));
  }
  print("\n{} of {} checks passed.\n", std::ssize(results) - failures, results.size());
  return failures > 0 ? 1 : 0;
}

}  // namespace limbic::cli
