#include "limbic/tensor/record_several.h"

#include <utility>

namespace limbic {

/// All results hang on one empty tensor, and leave their dy in a shared list on the way back. That tensor's turn comes
/// after all of theirs.
std::vector<Tensor> record_several(const std::vector<Tensor>& results, const std::vector<Tensor>& inputs,
                                   std::function<Gradients(const Gradients& dy)> gradient) {
  const auto collected = std::make_shared<Gradients>(results.size());
  const Tensor nothing = Tensor::empty({0});
  const Tensor joint = record(nothing, inputs, [collected, gradient = std::move(gradient)](const Tensor&) {
    return gradient(std::exchange(*collected, {}));
  });
  std::vector<Tensor> recorded(results.size());
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (!results[i].defined()) continue;
    recorded[i] = record(results[i], {joint}, [collected, nothing, i](const Tensor& dy) {
      (*collected)[i] = dy;
      return Gradients{nothing};
    });
  }
  return recorded;
}

}  // namespace limbic
