#include "limbic/diagnostics/step_timing.h"

#include <algorithm>
#include <chrono>
#include <optional>

#include "limbic/models/thesis/parts.h"
#include "limbic/train/training_step.h"

namespace limbic {
namespace {

constexpr Index classes = 6;

/// Stands for an input that no recording has.
class Sequences : public Extractor {
 public:
  explicit Sequences(Index steps) : steps_(steps) {}
  std::string name() const override { return "sequence"; }
  std::string identity() const override { return name(); }
  Shape window_shape() const override { return {steps_, 128}; }
  DType dtype() const override { return DType::float32; }
  Track extract(const Source& source) const override { throw FileError(source.path, "a benchmark reads no files"); }

 private:
  Index steps_;
};

/// One recurrent layer, and a Linear on its last state.
class RecurrentBenchmark : public Network {
 public:
  explicit RecurrentBenchmark(const ThesisParts& parts) {
    SequentialBuilder net = parts.start(inputs(parts.settings())[0]->window_shape());
    parts.recurrent(net);
    parts.logits(net);
    layers_ = net;
  }
  static Extractors inputs(const Settings& settings) {
    return {std::make_shared<Sequences>(settings.integer("steps"))};
  }
  Tensor forward(const Batch& batch, const Mode& mode) const override { return layers_(batch["sequence"], mode); }

 private:
  void declare(Members& members) override { members.module("", layers_); }
  Sequential layers_;
};

ModelType timed_model(const std::string& name, const StepOptions& options) {
  std::vector<ModelType> known = model_types();
  for (const char* cell : {"gru", "lstm"}) {
    Settings settings = layer_settings({}) + recurrent_settings() + Settings{{"steps", options.frames}};
    settings.set("rnn", cell).set("rnn_direction", "forward").set("rnn_clip", "0");
    known.push_back(network_type<RecurrentBenchmark>(cell, "", settings));
  }
  ModelType type = model_type(name, known);
  configure({&type, 1}, options.settings);
  Settings& settings = type.settings;
  if (settings.contains("face_size")) {
    settings.set("face_size", std::to_string(options.size));
    settings.set("window", fmt::format("{}", options.frames / settings.number("frame_rate")));
  }
  return type;
}

}  // namespace

StepTiming time_training_step(const std::string& name, const StepOptions& options) {
  if (options.batch < 1 || options.frames < 1) throw UsageError("the batch and the frames must be at least 1");
  const ModelType type = timed_model(name, options);
  const std::unique_ptr<Classifier> classifier = type.make(classes, Random(0), options.device);
  const auto* as_network = dynamic_cast<const NetworkClassifier*>(classifier.get());
  if (as_network == nullptr) throw UsageError("{} is not trained in steps", name);

  constexpr Index batch_count = 4;
  std::vector<Batch> batches;
  batches.reserve(batch_count);
  for (Index i = 0; i < batch_count; ++i) {
    batches.push_back(on_device(random_batch(classifier->inputs(), options.batch, classes, Random(i)), options.device));
  }
  TrainingStep step(as_network->network(), type.settings, Random(1));

  using Clock = std::chrono::steady_clock;
  const auto time_steps = [&](double seconds, std::size_t least) {
    std::vector<double> times;
    for (double total = 0; total < 1000 * seconds || times.size() < least; total += times.back()) {
      const Clock::time_point start = Clock::now();
      step(batches[times.size() % batch_count]).loss.item();  // reading the loss waits for the device
      times.push_back(std::chrono::duration<double, std::milli>(Clock::now() - start).count());
    }
    return times;
  };
  time_steps(options.seconds / 10, 2);
  std::optional<Profiler> profiler;
  if (options.profile) profiler.emplace();
  std::vector<double> times = time_steps(options.seconds, 5);
  std::ranges::sort(times);
  return {times[times.size() / 2], as_network->network().parameter_count(), std::ssize(times),
          profiler ? profiler->profile() : Profile()};
}

}  // namespace limbic
