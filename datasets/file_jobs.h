#pragma once

#include <optional>
#include <string>
#include <vector>

#include "limbic/datasets/progress.h"
#include "limbic/kernels/function_ref.h"

namespace limbic {

/// Runs job(i) for each i in [0, count) on all threads, and reports how many are done. A FileError ends only the job
/// that threw it. Returns, for each job, the cause of that error if there was one.
std::vector<std::optional<std::string>> run_file_jobs(Index count, const std::string& task, const Progress& progress,
                                                      FunctionRef<void(Index)> job);

}  // namespace limbic
