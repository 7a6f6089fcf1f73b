#include "limbic/layers/layer_section.h"

#include <algorithm>

namespace limbic {
namespace {

thread_local const Members* named = nullptr;

/// "head.0 Linear 384"
std::string label_of(const Layer& layer) {
  const auto found = std::ranges::find(named->modules(), &layer, &Members::NamedModule::module);
  const std::string name = found != named->modules().end() ? found->name : "";
  const std::string description = layer.description();
  return name + (name.empty() || description.empty() ? "" : " ") + description;
}

}  // namespace

LayerNames::LayerNames(const Module& root) {
  if (is_profiling() && named == nullptr) named = &members_.emplace(root.members());
}

LayerNames::~LayerNames() {
  if (members_) named = nullptr;
}

LayerSection::LayerSection(const Layer& layer, std::string_view fused)
    : names_(layer), section_(named != nullptr ? label_of(layer).append(fused) : "", ProfilePass::forward) {}

}  // namespace limbic
