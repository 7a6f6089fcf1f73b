#pragma once

#include "limbic/kernels/profile.h"

namespace limbic::cli {

inline constexpr const char* profile_help = "Print the time that each layer and kernel took";

/// Tables by layer, by kernel, and of the largest entries. Calls and times are divided by `steps`.
void print_profile(const Profile& profile, Index steps = 1);

}  // namespace limbic::cli
