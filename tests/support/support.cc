#include "tests/support/support.h"

#include <cstdlib>

#include "limbic/kernels/cpu/targets.h"

namespace limbic {

TemporaryFolder::TemporaryFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "limbic-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw FileError(pattern, "cannot make the folder");
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string error_of(FunctionRef<void()> action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

void for_each_simd_target(FunctionRef<void()> body) {
  for (const std::string& target : simd_targets()) {
    SCOPED_TRACE(target);
    const SimdTargetScope scope(target);
    body();
  }
}

Path real_data() {
  const char* folder = std::getenv("LIMBIC_TEST_DATA");
  return folder == nullptr ? "" : folder;
}

}  // namespace limbic
