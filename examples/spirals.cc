// A network of one's own on the engine alone: it learns to tell two generated spirals apart.

#include <limbic/nn.h>

#include <cmath>
#include <cstdio>

using namespace limbic;

namespace {

struct Points {
  Tensor positions;  // [count, 2]
  Tensor labels;     // [count], int32
};

Points spirals(Index count, Random& random) {
  std::vector<float> positions;
  std::vector<std::int32_t> labels;
  for (Index i = 0; i < count; ++i) {
    const double angle = random.uniform(1, 10);
    const double radius = (i % 2 == 0 ? angle : -angle) / 4;
    positions.push_back(radius * std::cos(angle) + 0.05 * random.normal());
    positions.push_back(radius * std::sin(angle) + 0.05 * random.normal());
    labels.push_back(i % 2);
  }
  return {Tensor::from({count, 2}, positions), Tensor::from({count}, labels)};
}

double train_and_test() {
  Random random(0);
  const Sequential net = SequentialBuilder({2}, random).linear(64).relu().linear(64).relu().dropout(0.1).linear(2);
  Adam adam(net.parameters(), {.learning_rate = 0.01});
  Noise noise(random.fork(1));

  for (int step = 0; step < 1000; ++step) {
    const Points batch = spirals(64, random);
    backward(cross_entropy(net(batch.positions, Mode::training(noise)), batch.labels));
    adam.step();
  }

  const NoGrad no_grad;
  const Points unseen = spirals(1000, random);
  const Tensor guesses = argmax(net(unseen.positions));
  return mean(equal(cast(guesses, DType::float32), cast(unseen.labels, DType::float32))).item();
}

}  // namespace

int main() try {
  const double accuracy = train_and_test();
  fmt::print("accuracy on new points: {:.3f}\n", accuracy);
  return accuracy > 0.95 ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
