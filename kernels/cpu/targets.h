#pragma once

#include <string>
#include <vector>

namespace limbic {

/// The instruction sets that this build has kernels for and this CPU runs, best first. The first is the one in use.
std::vector<std::string> simd_targets();

/// Makes the whole process use one of simd_targets() while it lives. For checks and benchmarks.
class SimdTargetScope {
 public:
  explicit SimdTargetScope(const std::string& target);
  ~SimdTargetScope();
  SimdTargetScope(const SimdTargetScope&) = delete;
  SimdTargetScope& operator=(const SimdTargetScope&) = delete;
};

}  // namespace limbic
