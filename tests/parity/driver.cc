// Runs the engine on tensors that a parity test supplies: parity_driver JOB.safetensors RESULT.safetensors
//
// The job's metadata has "job", one of those in main(), and "options" in JSON. Its tensors named "state.NAME" are a
// module's state. Results named "gradient.NAME" are, like states, in PyTorch's layouts.

#include <nlohmann/json.hpp>

#include "limbic/models/model.h"
#include "limbic/models/network_classifier.h"
#include "limbic/nn.h"
#include "limbic/train/training_step.h"

namespace limbic {
namespace {

using Json = nlohmann::json;

struct Job {
  Json options;
  NamedTensors tensors;

  /// Undefined if there is none.
  Tensor operator[](const std::string& name) const { return tensors.contains(name) ? tensors.at(name) : Tensor(); }
  Tensor parameter(const std::string& name) const {
    return tensors.contains(name) ? tensors.at(name).as_parameter() : Tensor();
  }
  NamedTensors group(std::string_view prefix) const {
    NamedTensors found;
    for (const auto& [name, tensor] : tensors) {
      if (name.starts_with(prefix)) found[name.substr(prefix.size())] = tensor;
    }
    return found;
  }
};

/// Adds the gradients, and the buffers as "buffer.NAME". It overwrites the parameters, for state() to lay them out.
NamedTensors with_gradients(NamedTensors results, const Module& module) {
  for (const Tensor& parameter : module.parameters()) parameter.assign(parameter.grad());
  const NamedTensors state = module.state();
  const Members members = module.members();
  for (const Members::Entry& entry : members.tensors()) {
    results[(entry.is_parameter ? "gradient." : "buffer.") + entry.name] = state.at(entry.name);
  }
  return results;
}

/// From a number or a pair.
Extent extent(const Json& value) { return value.is_array() ? Extent(value[0], value[1]) : Extent(value.get<Index>()); }

/// The options have PyTorch's names.
void add_layer(SequentialBuilder& net, const Json& layer) {
  const std::string kind = layer.at("kind");
  const bool is_1d = net.shape().rank() == 2;
  if (kind == "conv") {
    const Extent padding = extent(layer.at("padding"));
    const ConvLayerOptions conv{.filters = layer.at("out_channels"),
                                .kernel = extent(layer.at("kernel_size")),
                                .stride = extent(layer.at("stride")),
                                .padding = {padding.height, padding.width},
                                .dilation = extent(layer.at("dilation")),
                                .groups = layer.at("groups"),
                                .bias = layer.at("bias")};
    is_1d ? net.conv1d(conv) : net.conv2d(conv);
  } else if (kind == "max_pool" || kind == "average_pool") {
    const PoolOptions pool{extent(layer.at("kernel_size")), extent(layer.at("stride")), extent(layer.at("padding")),
                           layer.at("ceil_mode")};
    if (kind == "max_pool") is_1d ? net.max_pool1d(pool) : net.max_pool2d(pool);
    if (kind == "average_pool") is_1d ? net.average_pool1d(pool) : net.average_pool2d(pool);
  } else if (kind == "batch_norm") {
    net.batch_norm({.momentum = layer.at("momentum"), .epsilon = layer.at("eps")});
  } else if (kind == "global_max_pool") {
    net.global_max_pool();
  } else if (kind == "global_average_pool") {
    net.global_average_pool();
  } else if (kind == "relu") {
    net.relu();
  } else {
    throw Error("unknown layer \"{}\"", kind);
  }
}

NamedTensors layers(const Job& job) {
  const Tensor x = job.parameter("x");
  Random random(0);
  SequentialBuilder builder(x.shape().from(1), random);
  for (const Json& layer : job.options.at("layers")) add_layer(builder, layer);
  Sequential net = builder;
  net.load_state(job.group("state."));
  Noise noise(random);
  const Tensor y = net(x, job.options.at("training").get<bool>() ? Mode::training(noise) : Mode());
  backward(y, job["dy"]);
  return with_gradients({{"y", y}, {"dx", x.grad()}}, net);
}

NamedTensors recurrent(const Job& job) {
  const std::map<std::string, Cell> cells{
      {"gru", Cell::gru}, {"gru-reset-after", Cell::gru_reset_after}, {"lstm", Cell::lstm}};
  const std::map<std::string, Direction> directions{
      {"forward", Direction::forward}, {"backward", Direction::backward}, {"both", Direction::both}};
  const Tensor x = job.parameter("x");
  const RecurrentState initial{job.parameter("h0"), job.parameter("c0")};
  Random random(0);
  Recurrent layer(x.size(-1),
                  {.cell = cells.at(job.options.at("cell")),
                   .units = job.options.at("units"),
                   .layers = job.options.at("layers"),
                   .direction = directions.at(job.options.at("direction"))},
                  random);
  layer.load_state(job.group("state."));
  const auto [y, last] = layer.run(x, job["lengths"], initial);
  const Tensor loss = sum(y * job["dy"]) + sum(last.h * job["dh"]);
  backward(last.c.defined() ? loss + sum(last.c * job["dc"]) : loss);

  NamedTensors results{{"y", y}, {"h", last.h}, {"dx", x.grad()}};
  if (last.c.defined()) results["c"] = last.c;
  if (initial.h.defined()) results["dh0"] = initial.h.grad();
  if (initial.c.defined()) results["dc0"] = initial.c.grad();
  return with_gradients(results, layer);
}

NamedTensors loss(const Job& job) {
  const Tensor logits = job.parameter("logits");
  const Tensor value = cross_entropy(logits, job["labels"], job["class_weights"]);
  backward(value);
  return {{"loss", value}, {"dlogits", logits.grad()}};
}

std::unique_ptr<Optimizer> make_optimizer(const Json& options, const Tensor& w) {
  if (options.at("kind") == "SGD") {
    return std::make_unique<Sgd>(std::vector{w}, SgdOptions{options.at("lr"), options.at("momentum"),
                                                            options.at("weight_decay"), options.at("nesterov")});
  }
  const AdamOptions adam{options.at("lr"), options.at("betas")[0], options.at("betas")[1], options.at("eps"),
                         options.at("weight_decay")};
  if (options.at("kind") == "AdamW") return std::make_unique<AdamW>(std::vector{w}, adam);
  return std::make_unique<Adam>(std::vector{w}, adam);
}

/// A step for each row of "gradients".
NamedTensors optimize(const Job& job) {
  const Tensor w = job.parameter("w");
  const std::unique_ptr<Optimizer> optimizer = make_optimizer(job.options, w);
  for (Index i = 0; i < job["gradients"].size(0); ++i) {
    backward(sum(w * select(job["gradients"], 0, i)));
    optimizer->step();
  }
  return {{"w", w}};
}

Network& network_of(const Model& model) { return dynamic_cast<NetworkClassifier&>(*model.classifier).network(); }

Model built_in_model(const Job& job) {
  Model model{model_type(job.options.at("model").get<std::string>())};
  model.type.settings.set_from_json(job.options.at("settings").dump());
  model.classifier = model.type.make(job.options.at("classes"), Random(0));
  model.classifier->load_state(job.group("state."));
  return model;
}

NamedTensors network(const Job& job) {
  const Model model = built_in_model(job);
  Noise noise(Random(0));
  const Tensor logits = network_of(model).forward({job.group("input.")}, Mode::training(noise));
  backward(cross_entropy(logits, job["labels"]));
  return with_gradients({{"logits", logits}}, network_of(model));
}

/// Inputs and labels are [steps, batch, ...].
NamedTensors train(const Job& job) {
  const Model model = built_in_model(job);
  TrainingStep step(network_of(model), model.type.settings, Random(0));
  std::vector<Tensor> losses;
  for (Index i = 0; i < job["labels"].size(0); ++i) {
    Batch batch{job.group("input."), select(job["labels"], 0, i)};
    for (auto& [name, input] : batch.inputs) input = select(input, 0, i);
    losses.push_back(step(batch).loss);
  }
  return {{"losses", stack(losses)}};
}

/// What a saved model extracts from a recording.
NamedTensors windows(const Job& job) {
  const Model model = Model::load(job.options.at("model").get<std::string>());
  Dataset::Entry entry;
  for (const auto& extractor : model.classifier->inputs()) {
    entry.tracks[extractor->name()] = extractor->extract({.path = job.options.at("clip").get<std::string>()});
  }
  const Dataset data({}, {entry});
  return data.batch(data.windows()).inputs;
}

}  // namespace
}  // namespace limbic

int main(int count, char** arguments) try {
  using namespace limbic;
  if (count != 3) throw UsageError("usage: parity_driver JOB.safetensors RESULT.safetensors");
  const std::map<std::string, NamedTensors (*)(const Job&)> jobs{
      {"layers", layers},   {"recurrent", recurrent}, {"loss", loss},      {"optimize", optimize},
      {"network", network}, {"train", train},         {"windows", windows}};
  const TensorFile file = load_safetensors(arguments[1]);
  const Job job{Json::parse(file.metadata.at("options")), file.tensors};
  save_safetensors(arguments[2], {jobs.at(file.metadata.at("job"))(job)});
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
