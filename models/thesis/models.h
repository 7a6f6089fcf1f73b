#pragma once

#include "limbic/models/model_type.h"

// The networks of Fonnegra's thesis. docs/models.md marks which choices are the thesis's and which are ours.

namespace limbic {

ModelType audio_model();
ModelType video_model();
ModelType decision_fusion_model();
ModelType feature_fusion_model();

}  // namespace limbic
