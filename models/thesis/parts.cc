#include "limbic/models/thesis/parts.h"

#include "limbic/datasets/is10_extractor.h"
#include "limbic/features/audio/is10.h"

namespace limbic {
namespace {

Init init_of(const std::string& name) {
  return name == "he" ? Init::he : name == "glorot" ? Init::glorot : Init::orthogonal;
}

Padding padding_of(const std::string& name) {
  return name == "none" ? Padding(0) : Padding(name == "full" ? Padding::full : Padding::same);
}

}  // namespace

Settings layer_settings() {
  return {
      {"kernel", Index{3}, "size of every convolution's kernel", 1, 31},
      {"stride", Index{2}, "stride of every convolution", 1, 16},
      {.key = "padding", .value = "full", .help = "padding of every convolution", .choices = {"full", "same", "none"}},
      {"pool", Index{2}, "size and stride of every max pool", 1, 16},
      {.key = "init", .value = "glorot", .help = "first weights", .choices = {"glorot", "he", "orthogonal"}},
      {"dropout", 0.5, "dropout rate", 0, 0.99},
  };
}

ThesisParts::ThesisParts(const Blueprint& blueprint)
    : blueprint_(blueprint), settings_(blueprint.settings), init_(init_of(settings_.text("init"))) {}

void ThesisParts::convolution(SequentialBuilder& net, Index filters) const {
  const ConvLayerOptions conv{.filters = filters,
                              .kernel = settings_.integer("kernel"),
                              .stride = settings_.integer("stride"),
                              .padding = padding_of(settings_.text("padding")),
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

Sequential ThesisParts::encoders(Index inputs, const std::vector<Index>& filters) const {
  SequentialBuilder net = start({inputs});
  for (const Index count : filters) encoder(net, count);
  return net;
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

Extractors::value_type sound_input(const Settings& settings) {
  return std::make_shared<Is10Extractor>(windowing_of(settings));
}

SoundStream::SoundStream(const ThesisParts& parts, const std::vector<Index>& filters)
    : standardizer_(is10_feature_count),
      encoders_(parts.encoders(is10_feature_count, filters)),
      outputs_(filters.empty() ? is10_feature_count : filters.back()) {}

void SoundStream::declare(Members& members) {
  members.module("standardizer", standardizer_);
  members.module("encoders", encoders_);
}

}  // namespace limbic
