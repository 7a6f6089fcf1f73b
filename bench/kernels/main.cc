#include <benchmark/benchmark.h>

#include "bench/kernels/benchmarks.h"
#include "bench/kernels/trial.h"
#include "limbic/kernels/error.h"

namespace limbic::bench {
namespace {

void print_help() {
  fmt::print(R"(usage: limbic_bench [CASE...] [OPTION...]

Times every kernel, or only the cases that are given. OMP_NUM_THREADS sets the threads. docs/benchmarks.md has more.

  limbic_bench --benchmark_filter='^conv .*/dx/(tuned|oneDNN)'
  limbic_bench 'matmul 300x500 outputs=70' 'conv 8x32x32x16 filters=32 kernel=5 padding=2' 'tanh 32x1000'

Among Google Benchmark's options are:
  --benchmark_filter=REGEX     only rows that match; with a leading -, only those that do not
  --benchmark_list_tests       name the rows, and run none
  --benchmark_min_time=S       how long to go on timing each row; default: 0.03
  --benchmark_repetitions=N    time each row N times, and add the median
  --benchmark_out=F.json       also write the results as JSON
)");
}

int run(std::vector<char*> arguments) {
  std::string default_time = "--benchmark_min_time=0.03";
  arguments.insert(arguments.begin() + 1, default_time.data());
  auto count = static_cast<int>(arguments.size());
  arguments.push_back(nullptr);
  benchmark::Initialize(&count, arguments.data(), print_help);  // takes out the options that it knows

  if (count == 1) {
    add_layer_benchmarks();
    add_op_benchmarks();
  }
  for (int i = 1; i < count; ++i) {
    if (arguments[i][0] == '-') throw UsageError("there is no option {} (see --help)", arguments[i]);
    const CaseText text(arguments[i]);
    if (!add_layer_benchmark(text)) add_op_benchmark(text);
  }
  return run_trials() > 0 ? 0 : 2;
}

}  // namespace
}  // namespace limbic::bench

int main(int count, char** arguments) {
  try {
    return limbic::bench::run({arguments, arguments + count});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return dynamic_cast<const limbic::UsageError*>(&error) != nullptr ? 2 : 1;
  }
}
