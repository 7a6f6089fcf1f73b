#include "limbic/models/thesis/parts.h"

namespace limbic {
namespace {

/// For a setting whose choices are listed in the order of the enumeration.
template <class Enumeration>
Enumeration choice(const Settings& settings, std::string_view key) {
  return static_cast<Enumeration>(settings.choice(key));
}

}  // namespace

Settings layer_settings(std::vector<Index> mlp) {
  return {
      {"kernel", Index{3}, "size of every convolution's kernel", 1, 31},
      {"stride", Index{2}, "stride of every convolution", 1, 16},
      {.key = "padding", .value = "full", .help = "padding of every convolution", .choices = {"none", "same", "full"}},
      {"pool", Index{2}, "size and stride of every max pool", 1, 16},
      {.key = "init", .value = "glorot", .help = "first weights", .choices = {"he", "glorot", "orthogonal"}},
      {"mlp", std::move(mlp), "units of each hidden layer of the head", 1, 16384},
      {"dropout", 0.5, "dropout rate", 0, 0.99},
  };
}

Settings recurrent_settings() {
  return {
      {.key = "rnn", .value = "gru", .help = "recurrent cell", .choices = {"gru", "gru-reset-after", "lstm"}},
      {"rnn_units", Index{128}, "size of its state", 1, 4096},
      {"rnn_layers", Index{1}, "recurrent layers, stacked", 1, 16},
      {.key = "rnn_direction",
       .value = "backward",
       .help = "order of the frames",
       .choices = {"forward", "backward", "both"}},
      {"rnn_clip", 1.0, "limit on the gates' gradients at each step; 0: none"},
  };
}

ThesisParts::ThesisParts(const Blueprint& blueprint)
    : blueprint_(blueprint), settings_(blueprint.settings), init_(choice<Init>(settings_, "init")) {}

void ThesisParts::convolution(SequentialBuilder& net, Index filters) const {
  const ConvLayerOptions conv{.filters = filters,
                              .kernel = settings_.integer("kernel"),
                              .stride = settings_.integer("stride"),
                              .padding = choice<Padding::Rule>(settings_, "padding"),
                              .init = init_};
  const PoolOptions pool{.size = settings_.integer("pool"), .keep_partial = true};
  if (net.shape().rank() == 2) {
    net.conv1d(conv).relu().max_pool1d(pool);
  } else {
    net.conv2d(conv).relu().max_pool2d(pool);
  }
}

void ThesisParts::encoder(SequentialBuilder& net, Index filters) const {
  if (net.shape().rank() == 1) net.reshape({net.shape()[0], 1});
  convolution(net, filters);
  mlp(net.flatten(), {filters});
}

void ThesisParts::recurrent(SequentialBuilder& net) const {
  net.recurrent({.cell = choice<Cell>(settings_, "rnn"),
                 .units = settings_.integer("rnn_units"),
                 .layers = settings_.integer("rnn_layers"),
                 .direction = choice<Direction>(settings_, "rnn_direction"),
                 .clip = settings_.number("rnn_clip"),
                 .output = RecurrentOutput::final_state,
                 .init = init_});
}

void ThesisParts::mlp(SequentialBuilder& net, const std::vector<Index>& sizes) const {
  for (const Index size : sizes) net.linear(size, {.init = init_}).relu();
}

Sequential ThesisParts::head(Index inputs) const {
  SequentialBuilder net = start({inputs});
  mlp(net, settings_.integers("mlp"));
  dropout(net);
  logits(net);
  return net;
}

}  // namespace limbic
