#include "limbic/diagnostics/cases.h"
#include "limbic/layers/losses.h"
#include "limbic/optim/clip.h"
#include "limbic/optim/optimizer.h"
#include "limbic/tensor/autograd.h"
#include "limbic/tensor/ops/dropout.h"
#include "limbic/tensor/ops/elementwise.h"
#include "limbic/tensor/ops/join.h"
#include "limbic/tensor/ops/reduce.h"
#include "limbic/tensor/ops/shift.h"

namespace limbic {
namespace {

/// Three steps down a quadratic bowl, with parameters small and large. The result is where they end.
template <class Kind, class Options>
void add_optimizer(CaseTable& table, const std::string& op, const Options& options, bool clip = false,
                   double clip_norm = 0) {
  table.add({op, {table.values({table.size(1, 15)}), table.values({table.size(40000, 40100)})}, [=](const Tensors& in) {
               const Tensors weights{in[0].as_parameter(), in[1].as_parameter()};
               Kind optimizer(weights, options);
               for (int step = 0; step < 3; ++step) {
                 backward(sum(square(weights[0] - 9)) + sum(square(weights[1] + 9)));
                 if (clip) {
                   clip_gradient_values(weights, 18);
                   clip_gradient_norm(weights, 1000);
                 }
                 optimizer.step(clip_norm);
               }
               return concatenate(weights).detach();
             }});
}

}  // namespace

void add_training_cases(CaseTable& table) {
  for (const Shape& shape : {Shape{1, 2}, Shape{table.size(2, 40), table.size(2, 9)}, Shape{37, table.size(17, 300)}}) {
    for (const bool weighted : {false, true}) {
      table.add({"cross_entropy",
                 {table.parameter(shape), table.indices(shape.first(1), shape[1]),
                  weighted ? table.positive_parameter(shape.from(1)).detach() : Tensor()},
                 [](const Tensors& in) { return cross_entropy(in[0], in[1], in[2]); }});
    }
    table.add({"dropout", {table.parameter(shape)}, [](const Tensors& in) {
                 Noise noise(Random(3), in[0].device());
                 return dropout(dropout(in[0], 0.3, noise), 0.5, noise);
               }});
  }
  for (const Tensor& pictures : {table.values({7, table.size(3, 9), table.size(3, 19), 3}),
                                 cast(table.indices({5, 3, 48, 48, 1}, 256), DType::uint8)}) {
    table.add({"random_shift", {pictures}, [](const Tensors& in) {
                 Noise noise(Random(3), in[0].device());
                 return random_shift(in[0], {.reach = 3, .mirror = true}, noise);
               }});
  }
  const Shape shape{table.size(2, 5), table.size(2, 19)};
  table.add({"mean_squared_error", {table.parameter(shape), table.parameter(shape)}, [](const Tensors& in) {
               return mean_squared_error(in[0], in[1]);
             }});

  add_optimizer<Adam>(table, "adam", AdamOptions{.learning_rate = 0.3, .weight_decay = 0.5});
  add_optimizer<AdamW>(table, "adamw", AdamOptions{.learning_rate = 0.3, .weight_decay = 0.5});
  add_optimizer<Sgd>(table, "sgd", SgdOptions{.learning_rate = 0.05});
  add_optimizer<Sgd>(table, "sgd",
                     SgdOptions{.learning_rate = 0.05, .momentum = 0.9, .weight_decay = 0.5, .nesterov = true});
  add_optimizer<Sgd>(table, "clip_gradients", SgdOptions{.learning_rate = 0.05, .momentum = 0.5}, true);
  // A large epsilon keeps Adam from cancelling the gradient's scale.
  add_optimizer<Adam>(table, "clip_gradients", AdamOptions{.learning_rate = 0.3, .epsilon = 5}, false, 1000);
  add_optimizer<Sgd>(table, "clip_gradients", SgdOptions{.learning_rate = 0.05, .momentum = 0.5}, false, 1000);
}

}  // namespace limbic
