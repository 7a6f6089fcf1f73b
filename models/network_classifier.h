#pragma once

#include "limbic/models/model_type.h"
#include "limbic/models/network.h"

namespace limbic {

/// How clips are cut into windows, how the windows vote, and how a network is trained. Every network's settings
/// include these.
Settings network_settings();

/// From the settings "window" and "overlap".
Windowing windowing_of(const Settings& settings);

/// A Network as a Classifier: it is trained on windows, and a clip's windows vote.
class NetworkClassifier : public Classifier {
 public:
  NetworkClassifier(std::unique_ptr<Network> network, Extractors inputs, const Blueprint& blueprint);

  Extractors inputs() const override { return inputs_; }
  FitReport fit(const Dataset& training, const FitContext& context) override;
  Tensor probabilities(const Dataset& data) const override;
  NamedTensors state() const override { return network_->state(); }
  void load_state(const NamedTensors& state) override { network_->load_state(state); }
  std::vector<LayerSummary> summary() const override;

  Network& network() const { return *network_; }

 private:
  std::unique_ptr<Network> network_;
  Extractors inputs_;
  Settings settings_;
  Index classes_;
};

/// The ModelType of a Network class, which is constructed from a Blueprint and has
/// `static Extractors inputs(const Settings&)`.
template <std::derived_from<Network> Net>
ModelType network_type(std::string name, std::string description, const Settings& settings = {}) {
  return {std::move(name), std::move(description), network_settings() + settings, [](const Blueprint& blueprint) {
            Extractors inputs = Net::inputs(blueprint.settings);
            return std::make_unique<NetworkClassifier>(std::make_unique<Net>(blueprint), std::move(inputs), blueprint);
          }};
}

}  // namespace limbic
