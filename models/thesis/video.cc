#include "limbic/models/thesis/models.h"
#include "limbic/models/thesis/streams.h"

namespace limbic {
namespace {

/// Faces -> CNN on each frame -> GRU, backwards in time -> dropout -> MLP (section 3.2)
class Video : public Network {
 public:
  explicit Video(const ThesisParts& parts) : faces_(parts) {
    SequentialBuilder head = parts.start({faces_.outputs()});
    parts.dropout(head);
    parts.mlp(head, parts.settings().integers("mlp"));
    parts.logits(head);
    head_ = head;
  }

  static Extractors inputs(const Settings& settings) { return {face_input(settings)}; }

  Tensor forward(const Batch& batch, const Mode& mode) const override { return head_(faces_(batch, mode), mode); }

 private:
  void declare(Members& members) override {
    members.module("faces", faces_);
    members.module("head", head_);
  }

  FaceStream faces_;
  Sequential head_;
};

}  // namespace

ModelType video_model() {
  ModelType type = network_type<Video>("video", "a CNN and a GRU on the face",
                                       face_stream_settings() + layer_settings({256, 128, 64, 32}));
  type.settings.set("epochs", "30").set("schedule", "cosine");  // shifted faces are learnt slowly
  return type;
}

}  // namespace limbic
