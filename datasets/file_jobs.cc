#include "limbic/datasets/file_jobs.h"

#include <mutex>

#include "limbic/kernels/parallel.h"
#include "limbic/tensor/files.h"

namespace limbic {

std::vector<std::optional<std::string>> run_file_jobs(Index count, const std::string& task, const Progress& progress,
                                                      FunctionRef<void(Index)> job) {
  std::vector<std::optional<std::string>> faults(count);
  std::mutex reporting;
  Index done = 0;
  progress.step({task, 0, count});
  parallel_jobs(count, [&](Index i) {
    try {
      job(i);
    } catch (const FileError& error) {
      faults[i] = error.cause();
    }
    const std::scoped_lock lock(reporting);
    progress.step({task, ++done, count});
  });
  return faults;
}

}  // namespace limbic
