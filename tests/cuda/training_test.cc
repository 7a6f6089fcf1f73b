#include "limbic/train/training.h"

#include <numeric>

#include "limbic/datasets/batch_source.h"
#include "limbic/diagnostics/check.h"
#include "limbic/tensor/ops/elementwise.h"
#include "limbic/tensor/storage.h"
#include "limbic/train/gradient_trainer.h"
#include "limbic/train/training_step.h"
#include "tests/cuda/emulated.h"
#include "tests/support/tensors.h"
#include "tests/support/toy_model.h"

namespace limbic {
namespace {

using emulator::counts;

ModelType small(const std::string& name) {
  const std::pair<const char*, const char*> changes[] = {{"window", "0.16"},         {"face_size", "12"},
                                                         {"filters", "4,6"},         {"encoders", "4,3"},
                                                         {"face_encoders", "4,5"},   {"first_relations", "8,16"},
                                                         {"rnn_units", "8"},         {"mlp", "16,12"},
                                                         {"second_relations", "10"}, {"clip_norm", "0.5"},
                                                         {"epsilon", "0.001"}};  // or Adam would turn the rounding of a
                                                                                 // gradient near 0 into a whole step
  ModelType type = model_type(name);
  for (const auto& [key, value] : changes) {
    if (type.settings.contains(key)) type.settings.set(key, value);
  }
  return type;
}

/// Steps on batches of two sizes at a changing rate. Gives their logits, then how far each tensor has moved.
Tensors train(const ModelType& type, Device device) {
  const std::unique_ptr<Classifier> classifier = type.make(4, Random(0), device);
  const NamedTensors before = classifier->state();
  TrainingStep step(dynamic_cast<const NetworkClassifier&>(*classifier).network(), type.settings, Random(1));
  Tensors results;
  for (const Index size : {3, 3, 2, 3, 2, 2, 3}) {
    step.optimizer().set_learning_rate(0.02 - 0.002 * results.size());
    results.push_back(step(random_batch(classifier->inputs(), size, 4, Random(results.size()))).logits);
  }
  for (const auto& [name, after] : classifier->state()) results.push_back(after - before.at(name));
  return results;
}

class Thesis : public testing::TestWithParam<std::string> {};

TEST_P(Thesis, ReplayedStepsAgreeWithTheCpu) {
  const ModelType type = small(GetParam());
  const Tensors expected = train(type, Device::cpu);
  for (const Caching caching : {Caching::off, Caching::on}) {
    const EmulatedGpu gpu({.reversed = caching == Caching::on}, Precision::float32, caching);
    const std::size_t replays = counts.graph_launches;
    EXPECT_LE(largest_error(train(type, Device::cuda), expected), reference_tolerance);
    EXPECT_EQ(counts.graph_launches - replays, 5U);
  }
}

INSTANTIATE_TEST_SUITE_P(Networks, Thesis, testing::Values("audio", "video", "decision-fusion", "feature-fusion"));

/// 30 clips of 3 points, whose first value shows the class.
Dataset points() {
  Random random(0);
  std::vector<Dataset::Entry> clips;
  for (int clip = 0; clip < 30; ++clip) {
    std::vector<float> values(6);
    for (int i = 0; i < 6; ++i) values[i] = random.normal() + (i % 2 == 0 ? 3 * (clip % 2) : 0);
    clips.push_back(toy_clip(values, clip % 2, std::to_string(clip / 6)));
  }
  return {{"a", "b"}, clips};
}

ModelType toy(const char* epochs) {
  ModelType type = toy_model();
  type.settings.set("epochs", epochs).set("batch", "16").set("learning_rate", "0.05").set("schedule", "cosine");
  return type;
}

TEST(GpuTraining, FitsAndPredictsAsTheCpuDoesAndModelFilesMove) {
  const EmulatedGpu gpu({}, Precision::float32, Caching::on);
  ModelType type = toy("4");
  type.settings.set("validation", "0.2").set("balance", "true");
  const Dataset data = points();
  const FittedClassifier on_cpu = fit_classifier(type, data, Random(0), Device::cpu);
  FittedClassifier on_gpu = fit_classifier(type, data, Random(0), Device::cuda);
  for (int epoch = 0; epoch < 4; ++epoch) {
    EXPECT_NEAR(on_gpu.report.epochs[epoch].loss, on_cpu.report.epochs[epoch].loss, 1e-5);
    EXPECT_EQ(on_gpu.report.epochs[epoch].accuracy, on_cpu.report.epochs[epoch].accuracy);
  }
  const TemporaryFolder folder;
  Model{type, data.classes(), std::move(on_gpu.classifier)}.save(folder / "toy.safetensors");
  for (const Device device : {Device::cpu, Device::cuda}) {
    const Model model = Model::load(folder / "toy.safetensors", device, {&type, 1});
    expect_close(model.classifier->probabilities(data), on_cpu.classifier->probabilities(data), 1e-5);
  }
}

TEST(GpuTraining, ASteadyStepIsOneReplayWithNoWaitUploadOrAllocation) {
  const EmulatedGpu gpu({}, Precision::float32, Caching::on);
  std::vector<emulator::Counts> seen;
  std::vector<std::size_t> allocations;
  const auto note = [&](const Progress::Step&) {
    seen.push_back(counts);
    allocations.push_back(memory_use(Device::cuda).system_allocations);
  };
  fit_classifier(toy("4"), points(), Random(0), Device::cuda, {.on_step = note});
  constexpr int first = 2 * 6 + 1;  // the third epoch's last five steps, the partial one among them
  constexpr int last = 3 * 6;
  EXPECT_EQ(seen[last].graph_launches - seen[first].graph_launches, 5U);
  EXPECT_EQ(seen[last].kernels - seen[first].kernels, 2 * 5U);  // the rate, and the windows' numbers
  EXPECT_EQ(seen[last].waits, seen[first].waits);
  EXPECT_EQ(seen[last].uploaded_bytes, seen[first].uploaded_bytes);
  EXPECT_EQ(allocations[last], allocations[first]);
}

/// 40 clips of 30 frames. Windows of 10 frames start 2 apart, and the second of each clip has no face.
Dataset overlapping_windows() {
  std::vector<Dataset::Entry> clips;
  for (int clip = 0; clip < 40; ++clip) {
    std::vector<std::int32_t> rows(11 * 10);
    for (int i = 0; i < std::ssize(rows); ++i) rows[i] = i / 10 == 1 ? -1 : i / 10 * 2 + i % 10;
    Dataset::Entry& entry = clips.emplace_back(toy_clip((counting({22}) + 100 * clip).to_vector(), clip % 3));
    Random random(clip);
    entry.tracks["frames"] = {cast(random_uniform({30, 20, 20}, random, 0, 256), DType::uint8),
                              Tensor::from({11, 10}, rows)};
  }
  return {{"a", "b", "c"}, clips};
}

TEST(BatchSource, ResidentAndStreamedBatchesAreTheDatasets) {
  constexpr std::size_t frame_bytes = 40 * 30 * 400;
  const Dataset data = overlapping_windows();
  std::vector<std::int32_t> order(data.windows().size());
  std::iota(order.begin(), order.end(), 0);
  Random(0).shuffle(order);
  for (const bool fits : {true, false}) {
    const EmulatedGpu gpu({.memory = fits ? 10 * frame_bytes : frame_bytes}, Precision::float32, Caching::on);
    const std::size_t uploaded = counts.uploaded_bytes;
    BatchSource source(data, Device::cuda);
    EXPECT_EQ(source.is_resident(), fits);
    source.set_order(order);
    std::vector<Batch> batches;
    for (Index first = 0; first < 56; first += 7) batches.push_back(source.batch(first, 7));  // none is waited for
    EXPECT_LT(counts.uploaded_bytes - uploaded, 1.1 * frame_bytes);
    for (Index n = 0; n < std::ssize(batches); ++n) {
      std::vector<Window> windows(7);
      for (Index i = 0; i < 7; ++i) windows[i] = data.windows()[order[7 * n + i]];
      EXPECT_EQ(largest_error(tensors_of(batches[n]), tensors_of(data.batch(windows))), 0);
    }
  }
}

TEST(GpuTraining, AStreamedCorpusGivesTheSameWeights) {
  const Dataset data = overlapping_windows();
  const auto weights = [&](std::size_t memory) {
    const EmulatedGpu gpu({.memory = memory}, Precision::float32, Caching::on);
    const ModelType type = toy("2");
    const std::unique_ptr<Classifier> classifier = type.make(3, Random(0), Device::cuda);
    const GradientTrainer trainer;
    trainer.train(dynamic_cast<const NetworkClassifier&>(*classifier).network(), type.settings, data,
                  {trainer, Random(1)});
    return classifier->state().at("linear.weight");
  };
  const std::size_t uploaded = counts.uploaded_bytes;
  const Tensor streamed = weights(900'000);
  EXPECT_GT(counts.uploaded_bytes - uploaded, 2 * data.windows().size() * 4000);
  expect_close(streamed, weights(10'000'000));
}

}  // namespace
}  // namespace limbic
