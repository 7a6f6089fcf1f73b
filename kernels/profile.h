#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "limbic/kernels/index.h"
#include "limbic/kernels/launch.h"

namespace limbic {

enum class ProfilePass { forward, backward, update };

constexpr const char* name_of(ProfilePass pass) {
  return pass == ProfilePass::forward ? "forward" : pass == ProfilePass::backward ? "backward" : "update";
}

/// The calls of one kernel in one pass of one layer, summed. kernels::Work says how flops and bytes are counted.
struct ProfileEntry {
  std::string layer;  ///< "head.0 Linear 384 + ReLU", "optimiser", or empty outside any layer
  ProfilePass pass = ProfilePass::forward;
  std::string kernel;
  Index calls = 0;
  double seconds = 0, flops = 0, bytes = 0;
};

struct Profile {
  std::vector<ProfileEntry> entries;  ///< in the order of their first calls
  double seconds = 0;                 ///< on the clock, with what happened between the kernels

  /// The sum of all entries.
  ProfileEntry total() const;
  /// One entry for each layer and pass, or for each kernel and pass.
  std::vector<ProfileEntry> by_layer() const;
  std::vector<ProfileEntry> by_kernel() const;
};

/// Times the kernels of all threads while it lives. There can be one at a time. On a GPU it waits for each kernel, and
/// no step is replayed as a graph, so the whole takes longer than it otherwise would.
class Profiler {
 public:
  Profiler();
  ~Profiler();
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;

  /// So far.
  Profile profile() const;
};

/// While it lives, a Profiler puts this thread's kernels down to this layer and pass. Without one it does nothing.
class ProfileSection {
 public:
  ProfileSection(std::string_view layer, ProfilePass pass);
  ~ProfileSection();
  ProfileSection(const ProfileSection&) = delete;
  ProfileSection& operator=(const ProfileSection&) = delete;

  /// This thread's innermost.
  static std::string_view current_layer();
  static ProfilePass current_pass();

 private:
  std::string layer_;
  ProfilePass pass_;
  const ProfileSection* outer_;
};

}  // namespace limbic
