#include "limbic/models/thesis/models.h"
#include "limbic/models/thesis/streams.h"

namespace limbic {
namespace {

/// IS10 features -> convolutional encoders -> MLP (section 3.1)
class Audio : public Network {
 public:
  explicit Audio(const ThesisParts& parts)
      : sound_(parts, parts.settings().integers("encoders")), head_(parts.head(sound_.outputs())) {}

  static Extractors inputs(const Settings& settings) { return {sound_input(settings)}; }

  void prepare(const Dataset& training) override { sound_.prepare(training); }

  Tensor forward(const Batch& batch, const Mode& mode) const override { return head_(sound_(batch, mode), mode); }

 private:
  void declare(Members& members) override {
    members.module("sound", sound_);
    members.module("head", head_);
  }

  SoundStream sound_;
  Sequential head_;
};

}  // namespace

ModelType audio_model() {
  return network_type<Audio>("audio", "convolutional encoders on IS10 speech features",
                             sound_settings({64, 32, 64}) + layer_settings({384, 384}));
}

}  // namespace limbic
