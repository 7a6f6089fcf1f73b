#include <cmath>

#include "cli/commands.h"
#include "limbic/diagnostics/kernel_timing.h"
#include "limbic/kernels/cuda/vendor/choice.h"

namespace limbic::cli {
namespace {

void print_json(const KernelTiming& timing) {
  print(R"({{"kernel": "{}", "shape": "{}", "pass": "{}", "ms": {:.6g}, "gflops": {:.6g})", timing.kernel, timing.shape,
        timing.pass, timing.ms, timing.gflops);
  if (const auto& vendor = timing.vendor) {
    print(R"(, "vendor_ms": {:.6g}, "speedup": {:.4g}, "difference": {})", vendor->ms, vendor->ms / timing.ms,
          std::isfinite(vendor->difference) ? fmt::format("{:.3g}", vendor->difference) : "null");
  }
  print("}}\n");
}

std::vector<std::string> table_row(const KernelTiming& timing) {
  std::vector<std::string> row{timing.kernel, timing.shape, timing.pass, fmt::format("{:.4f}", timing.ms),
                               fmt::format("{:.1f}", timing.gflops)};
  if (const auto& vendor = timing.vendor) {
    row.insert(row.end(), {fmt::format("{:.4f}", vendor->ms), fmt::format("{:.2f}", vendor->ms / timing.ms),
                           fmt::format("{:.1e}", vendor->difference)});
  }
  return row;
}

}  // namespace

int bench_kernels_command(Parser& parser) {
  KernelOptions options;
  bool json = false;
  parser.optional("--seconds S", &options.seconds, "How long to go on timing each kernel; default: 0.1");
  parser.flag("--json", &json, "A line of JSON for each kernel");
  options.device = parser.parse().device();
  if (options.device == Device::cuda) {
    if (!can_use({.products = true})) print_warning("cuBLAS was not found, so products are timed without a peer");
    if (!can_use({.convolutions = true}))
      print_warning("cuDNN was not found, so convolutions are timed without a peer");
  }
  if (json) {
    time_kernels(options, print_json);
    return 0;
  }

  Table rows{{"kernel", "shape", "pass", "ms", "GFLOP/s"}};
  if (options.device == Device::cuda) rows[0].insert(rows[0].end(), {"vendor ms", "speed-up", "difference"});
  time_kernels(options, [&](const KernelTiming& timing) {
    rows.push_back(table_row(timing));
    rows.back().resize(rows[0].size(), "-");
  });
  print_table(rows, 3);
  return 0;
}

}  // namespace limbic::cli
