#include "limbic/models/network_classifier.h"

#include <algorithm>
#include <cmath>

#include "limbic/tensor/autograd.h"
#include "limbic/tensor/ops/softmax.h"

namespace limbic {
namespace {

/// The weight of each of a clip's M windows: exp(-n^2 / 2 width^2), with n = i - (M - 1) / 2, scaled to add up to 1.
/// A width of 0 makes them equal.
std::vector<double> vote_weights(Index windows, double width) {
  std::vector<double> weights(windows, 1);
  const double nearest = windows % 2 == 0 ? 0.5 : 0;  // taken out of the exponent, so that the sum cannot underflow
  double sum = 0;
  for (Index i = 0; i < windows; ++i) {
    const double n = i - (windows - 1) / 2.0;
    if (width > 0) weights[i] = std::exp(-(n * n - nearest * nearest) / width / width / 2);
    sum += weights[i];
  }
  for (double& weight : weights) weight /= sum;
  return weights;
}

}  // namespace

Settings network_settings() {
  return {
      {"window", 2.0, "length of a window, in seconds", 0.01, 60},
      {"overlap", 0.9, "share of a window that the next one repeats", 0, 0.99},
      {"vote_width", 1.0, "deviation, in windows, of the bell that weighs a clip's windows; 0: equal weights"},
      {"vote_limit", 10.0, "in a clip longer than this many seconds, all windows weigh the same"},
      {"epochs", Index{15}, "passes over the training windows", 1},
      {"batch", Index{32}, "windows in a step", 1, 65536},
      {.key = "optimizer", .value = "adam", .help = "update rule", .choices = {"adam", "adamw", "sgd"}},
      {"learning_rate", 1e-3, "the schedule's highest rate", 1e-12, 1e3},
      {.key = "schedule", .value = "constant", .help = "course of the rate", .choices = {"constant", "cosine"}},
      {"warmup", 0.0, "epochs over which the rate first rises"},
      {"beta1", 0.9, "Adam's beta 1, or SGD's momentum", 0, 0.999999},
      {"beta2", 0.999, "Adam's beta 2", 0, 0.999999},
      {"epsilon", 1e-8, "Adam's epsilon", 1e-18, 1},
      {"weight_decay", 0.0, "L2 penalty, or AdamW's decay"},
      {"clip_norm", 0.0, "largest norm of the whole gradient; 0: no limit"},
      {"balance", false, "weigh each class by the inverse of its share of the windows"},
      {"validation", 0.0, "share of the training subjects held out to pick the best epoch; 0: keep the last", 0, 0.5},
      {"patience", Index{0}, "with validation, stop after this many epochs without a lower loss; 0: never"},
  };
}

Windowing windowing_of(const Settings& settings) {
  const double length = settings.number("window");
  // In whole microseconds: 2 x (1 - 0.9) is not 0.2 in binary.
  return {length, std::round(length * (1 - settings.number("overlap")) * 1e6) / 1e6};
}

NetworkClassifier::NetworkClassifier(std::unique_ptr<Network> network, Extractors inputs, const Blueprint& blueprint)
    : network_(std::move(network)),
      inputs_(std::move(inputs)),
      settings_(blueprint.settings),
      classes_(blueprint.classes) {
  network_->move_to(blueprint.device);
}

FitReport NetworkClassifier::fit(const Dataset& training, const FitContext& context) {
  return context.trainer.train(*network_, settings_, training.with_inputs(inputs_), context);
}

Tensor NetworkClassifier::probabilities(const Dataset& data) const {
  const Dataset own = data.with_inputs(inputs_);
  if (own.clip_count() == 0) return Tensor::zeros({0, classes_});
  const std::vector<float> of_windows = softmax(network_->predict(own)).to_vector();
  std::vector<float> of_clips(own.clip_count() * classes_);
  Index window = 0;
  for (Index clip = 0; clip < own.clip_count(); ++clip) {
    const bool is_long = own.track(clip, inputs_[0]->name()).duration > settings_.number("vote_limit");
    std::vector<double> votes(classes_);
    for (const double weight :
         vote_weights(std::ssize(own.windows_of(clip)), is_long ? 0 : settings_.number("vote_width"))) {
      for (Index c = 0; c < classes_; ++c) votes[c] += weight * of_windows[window * classes_ + c];
      ++window;
    }
    std::ranges::copy(votes, of_clips.begin() + clip * classes_);
  }
  return Tensor::from({own.clip_count(), classes_}, of_clips);
}

std::vector<LayerSummary> NetworkClassifier::summary() const {
  const Members members = network_->members();
  std::vector<LayerSummary> layers;
  const auto note = [&](const Layer& layer, const Tensor& x, const Tensor& y) {
    if (layer.description().empty()) return;
    const auto named = std::ranges::find(members.modules(), &layer, &Members::NamedModule::module);
    // The batch is one window, so a first axis above 1 counts its frames.
    layers.push_back({named != members.modules().end() ? named->name : "", layer.description(),
                      y.size(0) == 1 ? y.shape().from(1) : y.shape(), layer.parameter_count(),
                      layer.flops(x.shape(), y.shape())});
  };
  const NoGrad no_grad;
  network_->forward(on_device(random_batch(inputs_, 1, classes_, Random(0)), network_->device()), {.observer = note});
  return layers;
}

}  // namespace limbic
