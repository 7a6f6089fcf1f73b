#include <cmath>

#include "limbic/models/thesis/models.h"
#include "limbic/models/thesis/streams.h"
#include "limbic/tensor/ops/join.h"
#include "limbic/tensor/ops/reduce.h"
#include "limbic/tensor/ops/views.h"

namespace limbic {
namespace {

struct Streams {
  Tensor sound;  ///< [batch, values]
  Tensor faces;  ///< [batch, frames, values]
};

/// Each stream passes through an MLP of its own, over its values joined with the other's. The sound's are repeated for
/// every frame, and the faces' are averaged over the frames.
class RelationalBlock : public Module {
 public:
  RelationalBlock(const ThesisParts& parts, Index joined_values, const std::vector<Index>& sizes) {
    if (sizes.empty()) throw UsageError("a relational block needs at least one layer");
    for (Sequential* mlp : {&sound_, &faces_}) {
      SequentialBuilder net = parts.start({joined_values});
      parts.mlp(net, sizes);
      *mlp = net;
    }
    outputs_ = sizes.back();
  }

  Streams operator()(const Streams& in, const Mode& mode) const {
    const Tensor repeated = broadcast_to(unsqueeze(in.sound, 1), in.faces.shape().with(-1, in.sound.size(-1)));
    return {sound_(concatenate({in.sound, mean(in.faces, 1)}), mode), faces_(concatenate({in.faces, repeated}), mode)};
  }
  Index outputs() const { return outputs_; }

 private:
  void declare(Members& members) override {
    members.module("sound", sound_);
    members.module("faces", faces_);
  }

  Sequential sound_, faces_;
  Index outputs_;
};

/// The setting has one number for each of the two stages.
Index at_stage(const ThesisParts& parts, std::string_view key, int stage) {
  const std::vector<Index>& values = parts.settings().integers(key);
  if (values.size() != 2) throw UsageError("feature-fusion needs two numbers in \"{}\", not {}", key, values.size());
  return values[stage];
}

RelationalBlock relations_of_stage(const ThesisParts& parts, int stage, std::string_view key) {
  return {parts, at_stage(parts, "encoders", stage) + at_stage(parts, "face_encoders", stage),
          parts.settings().integers(key)};
}

/// Encoders, a relational block, encoders, a relational block; then a GRU over the frames, and an MLP on both streams.
class FeatureFusion : public Network {
 public:
  explicit FeatureFusion(const ThesisParts& parts)
      : sound1_(parts, {at_stage(parts, "encoders", 0)}),
        relations1_(relations_of_stage(parts, 0, "first_relations")),
        relations2_(relations_of_stage(parts, 1, "second_relations")) {
    SequentialBuilder faces1 = start_faces(parts);
    faces1_ =
        faces1.per_frame([&](SequentialBuilder& frame) { parts.encoder(frame, at_stage(parts, "face_encoders", 0)); });

    const Index values = relations1_.outputs();
    SequentialBuilder sound2 = parts.start({values});
    parts.encoder(sound2, at_stage(parts, "encoders", 1));
    sound2_ = sound2;

    const Index side = std::lround(std::sqrt(values));
    if (side * side != values) throw UsageError("\"first_relations\" must end in a square number, not {}", values);
    const Index frames = faces1.shape()[0];
    faces2_ = parts.start({frames, values}).per_frame([&](SequentialBuilder& frame) {
      parts.encoder(frame.reshape({side, side, 1}), at_stage(parts, "face_encoders", 1));
    });

    SequentialBuilder recurrent = parts.start({frames, relations2_.outputs()});
    parts.recurrent(recurrent);
    head_ = parts.head(relations2_.outputs() + recurrent.shape()[0]);
    recurrent_ = recurrent;
  }

  static Extractors inputs(const Settings& settings) { return {sound_input(settings), face_input(settings)}; }

  void prepare(const Dataset& training) override { sound1_.prepare(training); }

  Tensor forward(const Batch& batch, const Mode& mode) const override {
    const Streams first = relations1_({sound1_(batch, mode), faces1_(batch["faces"], mode)}, mode);
    const Streams second = relations2_({sound2_(first.sound, mode), faces2_(first.faces, mode)}, mode);
    return head_(concatenate({second.sound, recurrent_(second.faces, mode)}), mode);
  }

 private:
  void declare(Members& members) override {
    members.module("sound1", sound1_);
    members.module("faces1", faces1_);
    members.module("relations1", relations1_);
    members.module("sound2", sound2_);
    members.module("faces2", faces2_);
    members.module("relations2", relations2_);
    members.module("recurrent", recurrent_);
    members.module("head", head_);
  }

  SoundStream sound1_;
  RelationalBlock relations1_, relations2_;
  Sequential faces1_, sound2_, faces2_, recurrent_, head_;
};

}  // namespace

ModelType feature_fusion_model() {
  const Settings own{
      {"face_encoders", std::vector<Index>{64, 32}, "filters of the face encoder in each stage", 1, 1024},
      {"first_relations", std::vector<Index>{128, 256}, "units of the first relational block's layers", 1, 16384},
      {"second_relations", std::vector<Index>{64, 128}, "units of the second one's", 1, 16384},
  };
  return network_type<FeatureFusion>(
      "feature-fusion", "sound and face encoders that exchange their features, then a GRU",
      sound_settings({64, 64}) + face_settings() + own + recurrent_settings() + layer_settings({256, 128}));
}

}  // namespace limbic
