#include <cmath>
#include <thread>

#include "limbic/diagnostics/generated_corpus.h"
#include "limbic/models/model.h"
#include "limbic/tensor/autograd.h"
#include "limbic/tensor/ops/elementwise.h"
#include "limbic/tensor/ops/reduce.h"
#include "tests/support/tensors.h"
#include "tests/support/toy_model.h"

namespace limbic {
namespace {

Network& network_of(const Classifier& classifier) {
  return dynamic_cast<const NetworkClassifier&>(classifier).network();
}

ModelType small(const std::string& name) {
  ModelType type = model_type(name);
  type.settings.set("window", "0.2");
  if (type.settings.contains("face_size")) type.settings.set("face_size", "16");
  return type;
}

Index linear(Index inputs, Index outputs) { return (inputs + 1) * outputs; }

TEST(Thesis, NetworksHaveTheDescribedSizes) {
  const auto parameters = [](const ModelType& type) { return network_of(*type.make(6, Random(0))).parameter_count(); };
  EXPECT_EQ(parameters(model_type("audio")), 1'852'198);

  const Index cnn = linear(9, 32) + linear(9 * 32, 64) + linear(9 * 64, 128);
  const Index mlp = linear(128, 256) + linear(256, 128) + linear(128, 64) + linear(64, 32) + linear(32, 6);
  ModelType video = model_type("video");
  EXPECT_EQ(parameters(video), cnn + 3 * linear(512 + 128, 128) + mlp);
  video.settings.set("rnn", "lstm");
  EXPECT_EQ(parameters(video), cnn + 4 * (linear(512, 128) + linear(128, 128)) + mlp);
}

TEST(Thesis, SummariesCoverEveryParameterAndEveryParameterLearns) {
  for (const ModelType& builtin : model_types()) {
    SCOPED_TRACE(builtin.name);
    const std::unique_ptr<Classifier> classifier = small(builtin.name).make(5, Random(0));
    const Network& network = network_of(*classifier);
    Index listed = 0;
    for (const LayerSummary& layer : classifier->summary()) listed += layer.parameters;
    EXPECT_EQ(listed, network.parameter_count());
    EXPECT_EQ(classifier->summary().back().output, Shape{5});

    backward(sum(square(network.forward(random_batch(classifier->inputs(), 3, 5, Random(1)), {}))));
    for (const Tensor& parameter : network.parameters()) EXPECT_GT(max(abs(parameter.grad())).item(), 0);
  }
}

TEST(Thesis, AWindowsLogitsDoNotDependOnItsBatch) {
  for (const ModelType& builtin : model_types()) {
    const std::unique_ptr<Classifier> classifier = small(builtin.name).make(5, Random(0));
    Batch batch = random_batch(classifier->inputs(), 3, 5, Random(1));
    const Tensor together = network_of(*classifier).forward(batch, {});
    for (auto& [name, input] : batch.inputs) input = input.view(input.shape().with(0, 1), input.strides());
    expect_close(network_of(*classifier).forward(batch, {}), together.view({1, 5}, {5, 1}), 1e-5);
  }
}

TEST(Standardizer, UsesTheTrainingWindowsAndSparesAConstantFeature) {
  Standardizer standardizer(2);
  standardizer.fit(Dataset({"a"}, {toy_clip({1e6 - 3, 7}), toy_clip({1e6 + 3, 7})}), "point");
  expect_values(standardizer(Tensor::from({1, 2}, {1e6 + 6, 9})), {1, 2}, {2, 2});
}

TEST(Vote, WeighsTheMiddleOfAShortClipAndAllOfALongOne) {
  ModelType type = toy_model();
  const auto first_class = [&](const std::vector<float>& points, double duration) {
    const std::unique_ptr<Classifier> classifier = type.make(2, Random(0));
    network_of(*classifier).parameters()[0].assign(Tensor::from({2, 2}, {50, 0, 0, 50}));  // the point is the vote
    return classifier->probabilities(Dataset({"a", "b"}, {toy_clip(points, 0, "", duration)})).to_vector()[0];
  };
  EXPECT_NEAR(first_class({0, 1, 1, 0, 0, 1}, 3), 1 / (1 + 2 * std::exp(-0.5)), 1e-6);
  EXPECT_NEAR(first_class({1, 0, 0, 1, 0, 1, 0, 1}, 3),
              std::exp(-1.125) / (2 * std::exp(-1.125) + 2 * std::exp(-0.125)), 1e-6);
  EXPECT_NEAR(first_class({0, 1, 1, 0, 0, 1}, 11), 1.0 / 3, 1e-6);
  type.settings.set("vote_width", "0.001");
  EXPECT_NEAR(first_class({1, 0, 1, 0, 0, 1, 1, 0}, 3), 0.5, 1e-6);
}

class ModelFile : public testing::Test {
 protected:
  static Model untrained(const ModelType& type) {
    return {type, {"calm", "wütend \"x\""}, type.make(2, Random(3)), {"s1"}, true};
  }

  const TemporaryFolder folder;
  const Path file = folder / "model.safetensors";
};

TEST_F(ModelFile, HoldsAllThatPredictionNeeds) {
  const Path clip =
      read_corpus(generate_corpus(folder / "corpus", {.subjects = 1, .clips = 1, .seconds = 0.6})).clips[0].source.path;
  for (const ModelType& builtin : model_types()) {
    const Model model = untrained(small(builtin.name));
    model.save(file);
    const Model loaded = Model::load(file);
    EXPECT_EQ(loaded.classes, model.classes);
    EXPECT_EQ(loaded.subjects, model.subjects);
    EXPECT_TRUE(loaded.generated);
    Prediction from_thread;
    std::thread other([&] { from_thread = loaded.predict(clip); });
    const Prediction prediction = loaded.predict(clip);
    other.join();
    EXPECT_EQ(prediction.probabilities, model.predict(clip).probabilities);
    EXPECT_EQ(prediction.probabilities, from_thread.probabilities);
    EXPECT_NEAR(prediction.probabilities[0] + prediction.probabilities[1], 1, 1e-6);
  }
}

TEST_F(ModelFile, OfAUsersOwnTypeLoadsWithThatType) {
  untrained(toy_model()).save(file);
  EXPECT_THAT(error_of([&] { Model::load(file); }), HasSubstr("model.safetensors: unknown model \"toy\""));
  EXPECT_EQ(Model::load(file, Device::cpu, std::vector{toy_model()}).type.name, "toy");
}

TEST_F(ModelFile, ThatIsNotWhatItSaysIsRefused) {
  untrained(small("video")).save(file);
  const auto error_with = [&](const std::string& key, const std::string& value) {
    TensorFile contents = load_safetensors(file);
    contents.metadata[key] = value;
    if (value.empty()) contents.metadata.erase(key);
    save_safetensors(folder / "changed", contents, Durability::rebuildable);
    return error_of([&] { Model::load(folder / "changed"); });
  };
  EXPECT_THAT(error_with("format_version", ""), HasSubstr("changed: not a limbic model"));
  EXPECT_THAT(error_with("format_version", "2"), HasSubstr("changed: it has format version 2"));
  EXPECT_THAT(error_with("classes", "7"), HasSubstr("changed: damaged"));
  EXPECT_THAT(error_with("classes", R"(["a","b","c"])"), HasSubstr("but the network needs [3, 32]"));
  EXPECT_THAT(error_with("settings", R"({"face_size":16,"rnn":"gru-reset-after"})"), HasSubstr("is missing"));
}

}  // namespace
}  // namespace limbic
