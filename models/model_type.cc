#include "limbic/models/model_type.h"

#include "limbic/models/thesis/models.h"

namespace limbic {

const std::vector<ModelType>& model_types() {
  static const std::vector<ModelType> types{
      audio_model(),
      video_model(),
      decision_fusion_model(),
      feature_fusion_model(),
  };
  return types;
}

ModelType model_type(std::string_view name, std::span<const ModelType> known) {
  std::vector<std::string> names;
  for (const ModelType& type : known) {
    if (type.name == name) return type;
    names.push_back(type.name);
  }
  throw UsageError("unknown model \"{}\"{}", name, suggestion(name, names));
}

}  // namespace limbic
