#pragma once

#include "cli/console.h"
#include "cli/parser.h"

// Each command is a file of its own and a row in main.cc. It declares its arguments, parses them, calls the library and
// prints. It returns the exit code, or throws.

namespace limbic::cli {

int bench_command(Parser& parser);
int bench_kernels_command(Parser& parser);
int check_command(Parser& parser);
int cv_command(Parser& parser);
int demo_command(Parser& parser);
int eval_command(Parser& parser);
int faces_command(Parser& parser);
int features_command(Parser& parser);
int inspect_command(Parser& parser);
int predict_command(Parser& parser);
int summary_command(Parser& parser);
int train_command(Parser& parser);

inline constexpr const char* data_help = "A corpus's folder as downloaded, a folder per class, or a CSV manifest";

}  // namespace limbic::cli
