#include "limbic/train/outputs.h"

#include <vector>

namespace limbic {

void check_writable(const Path& file) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (fs::is_other(file, ignored)) return;  // opening a pipe would wait for its reader, and closing would end it
  std::vector<Path> new_folders;
  for (Path folder = file.parent_path(); folder.has_relative_path() && !fs::exists(fs::symlink_status(folder, ignored));
       folder = folder.parent_path()) {
    new_folders.push_back(folder);
  }
  AtomicFile(file).write("\n");  // and never committed
  for (const Path& folder : new_folders) fs::remove(folder, ignored);
}

}  // namespace limbic
