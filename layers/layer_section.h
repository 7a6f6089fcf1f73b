#pragma once

#include <optional>

#include "limbic/kernels/profile.h"
#include "limbic/layers/layer.h"

// How layers appear in a profile. Without a Profiler, these do nothing.

namespace limbic {

/// While it lives, the layers that this thread runs go by their names in `root`, as in its state(). The outermost
/// holds.
class LayerNames {
 public:
  explicit LayerNames(const Module& root);
  ~LayerNames();
  LayerNames(const LayerNames&) = delete;
  LayerNames& operator=(const LayerNames&) = delete;

 private:
  std::optional<Members> members_;
};

/// The forward pass of one layer, and of those that are fused into it: " + ReLU".
class LayerSection {
 public:
  explicit LayerSection(const Layer& layer, std::string_view fused = "");

 private:
  LayerNames names_;
  ProfileSection section_;
};

}  // namespace limbic
