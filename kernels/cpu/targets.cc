#include "limbic/kernels/cpu/targets.h"

#include <hwy/targets.h>

#include "limbic/kernels/error.h"

namespace limbic {
namespace {

void restrict_targets(std::int64_t targets) {
  hwy::SetSupportedTargetsForTest(targets);
  hwy::GetChosenTarget().Update(hwy::SupportedTargets());
}

}  // namespace

std::vector<std::string> simd_targets() {
  std::vector<std::string> names;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) names.emplace_back(hwy::TargetName(target));
  return names;
}

SimdTargetScope::SimdTargetScope(const std::string& target) {
  for (const std::int64_t candidate : hwy::SupportedAndGeneratedTargets()) {
    if (target == hwy::TargetName(candidate)) {
      restrict_targets(candidate);
      return;
    }
  }
  throw UsageError("this CPU has no SIMD target \"{}\"", target);
}

SimdTargetScope::~SimdTargetScope() { restrict_targets(0); }

}  // namespace limbic
