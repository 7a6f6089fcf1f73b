#include "bench/kernels/trial.h"

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "bench/kernels/ceiling.h"
#include "limbic/kernels/cpu/targets.h"
#include "limbic/kernels/parallel.h"
#include "limbic/kernels/profile.h"

namespace limbic::bench {
namespace {

struct Cost {
  double flops = 0, bytes = 0;
  double least_seconds = 0;  ///< at the ceiling: each kernel is bound by its arithmetic or its memory
};

/// Runs the trial once, which also warms it up.
Cost cost_of(const Trial& trial) {
  trial.prepare();
  Profile profile;
  {
    const Profiler profiler;
    trial.run();
    profile = profiler.profile();
  }
  if (trial.work) profile.entries = {{.calls = 1, .flops = trial.work->flops, .bytes = trial.work->bytes}};
  Cost cost{profile.total().flops, profile.total().bytes};
  for (const ProfileEntry& kernel : profile.entries) {
    cost.least_seconds += std::max(kernel.flops / peak_flops_per_second(),
                                   kernel.bytes / peak_bytes_per_second(kernel.bytes / kernel.calls));
  }
  return cost;
}

/// Google Benchmark comes to a row several times over, so the last one's data is kept.
struct Current {
  const void* row = nullptr;
  Trial trial;
  Cost cost;
} current;

void measure(benchmark::State& state, const std::function<Trial()>& make) {
  if (current.row != &make) {
    current = {};
    current.trial = make();
    current.cost = cost_of(current.trial);
    current.row = &make;
  }
  double total = 0;
  while (state.KeepRunning()) {
    current.trial.prepare();
    const auto start = std::chrono::steady_clock::now();
    current.trial.run();
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    state.SetIterationTime(seconds);
    total += seconds;
  }
  const double per_second = state.iterations() / total;
  state.counters["GFLOP/s"] = current.cost.flops * per_second / 1e9;
  state.counters["GB/s"] = current.cost.bytes * per_second / 1e9;
  state.counters["ceiling"] = current.cost.least_seconds * per_second;
  state.SetLabel(current.trial.note);
}

class TableReporter : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& context) override {
    width_ = context.name_field_width - std::string_view("/manual_time").size() + 1;
    fmt::print("{} threads, {}. Ceiling: {:.0f} GFLOP/s", thread_count(), simd_targets().front(),
               peak_flops_per_second() / 1e9);
    for (const int kib : {32, 1024, 16 * 1024, 256 * 1024}) {
      fmt::print("; {:.0f} GB/s on {} KiB", peak_bytes_per_second(1024.0 * kib) / 1e9, kib);
    }
    fmt::print("\n\n{:{}} {:>12} {:>8} {:>7} {:>8}\n", "case/pass/code", width_, "microseconds", "GFLOP/s", "GB/s",
               "ceiling");
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type == Run::RT_Aggregate && run.aggregate_name != "median") continue;
      const auto counter = [&](const char* name) { return run.counters.at(name).value; };
      const auto rate = [&](const char* name) { return counter(name) > 0 ? fmt::format("{:.1f}", counter(name)) : ""; };
      fmt::print("{:{}} {:12.1f} {:>8} {:>7} {:7.1f}%  {}\n",
                 fmt::format("{} {}", run.run_name.function_name, run.aggregate_name), width_,
                 run.GetAdjustedRealTime(), rate("GFLOP/s"), rate("GB/s"), 100 * counter("ceiling"), run.report_label);
    }
    std::fflush(stdout);
  }

 private:
  std::size_t width_ = 0;
};

}  // namespace

void add_trial(const std::string& name, std::function<Trial()> make) {
  const auto body = [make = std::move(make)](benchmark::State& state) { measure(state, make); };
  benchmark::RegisterBenchmark(name.c_str(), body)->UseManualTime()->Unit(benchmark::kMicrosecond);
}

std::size_t run_trials() {
  TableReporter reporter;
  const std::size_t count = benchmark::RunSpecifiedBenchmarks(&reporter);
  current = {};
  return count;
}

}  // namespace limbic::bench
