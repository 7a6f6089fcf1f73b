#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "limbic/kernels/function_ref.h"
#include "limbic/tensor/files.h"

namespace limbic {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// A new, empty folder that is deleted with this object.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const Path& path() const { return path_; }
  Path operator/(const Path& name) const { return path_ / name; }

 private:
  Path path_;
};

/// The message of the Error that `action` throws, or "no error".
std::string error_of(FunctionRef<void()> action);

/// Runs `body` once on each SIMD target of this CPU; failures name the target.
void for_each_simd_target(FunctionRef<void()> body);

/// The folder of real recordings that LIMBIC_TEST_DATA names, or an empty path.
Path real_data();

#define SKIP_WITHOUT_REAL_DATA() \
  if (real_data().empty()) GTEST_SKIP() << "LIMBIC_TEST_DATA is not set"

}  // namespace limbic
