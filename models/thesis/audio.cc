#include "limbic/models/thesis/models.h"
#include "limbic/models/thesis/parts.h"

namespace limbic {
namespace {

/// IS10 features -> convolutional encoders -> MLP
class AudioNetwork : public Network {
 public:
  explicit AudioNetwork(const Blueprint& blueprint)
      : sound_(ThesisParts(blueprint), blueprint.settings.integers("encoders")),
        head_(ThesisParts(blueprint).head(sound_.outputs())) {}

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
  const Settings own{
      {"encoders", std::vector<Index>{64, 32, 64}, "filters of each sound encoder", 1, 1024},
      {"mlp", std::vector<Index>{384, 384}, "units of each hidden layer of the head", 1, 16384},
  };
  return network_type<AudioNetwork>("audio", "convolutional encoders on IS10 speech features", layer_settings() + own);
}

}  // namespace limbic
