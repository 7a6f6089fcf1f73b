#include "limbic/models/thesis/models.h"
#include "limbic/models/thesis/streams.h"
#include "limbic/tensor/ops/join.h"

namespace limbic {
namespace {

/// The audio and video networks side by side, up to one shared MLP. It is trained end to end.
class DecisionFusion : public Network {
 public:
  explicit DecisionFusion(const ThesisParts& parts)
      : sound_(parts, parts.settings().integers("encoders")),
        faces_(parts),
        head_(parts.head(sound_.outputs() + faces_.outputs())) {}

  static Extractors inputs(const Settings& settings) { return {sound_input(settings), face_input(settings)}; }

  void prepare(const Dataset& training) override { sound_.prepare(training); }

  Tensor forward(const Batch& batch, const Mode& mode) const override {
    return head_(concatenate({sound_(batch, mode), faces_(batch, mode)}), mode);
  }

 private:
  void declare(Members& members) override {
    members.module("sound", sound_);
    members.module("faces", faces_);
    members.module("head", head_);
  }

  SoundStream sound_;
  FaceStream faces_;
  Sequential head_;
};

}  // namespace

ModelType decision_fusion_model() {
  return network_type<DecisionFusion>(
      "decision-fusion", "the audio and video networks, joined before the last MLP",
      sound_settings({32, 64, 32}) + face_stream_settings() + layer_settings({256, 128}));
}

}  // namespace limbic
