#include "limbic/diagnostics/step_timing.h"

#include <algorithm>
#include <chrono>

#include "limbic/models/network_classifier.h"
#include "limbic/train/training_step.h"

namespace limbic {
namespace {

constexpr Index classes = 6;

ModelType timed_model(const std::string& name, const StepOptions& options) {
  ModelType type = model_type(name);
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
  if (options.batch < 1) throw UsageError("the batch must be at least 1, not {}", options.batch);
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
  std::vector<double> times = time_steps(options.seconds, 5);
  std::ranges::sort(times);
  return {times[times.size() / 2], as_network->network().parameter_count(), std::ssize(times)};
}

}  // namespace limbic
