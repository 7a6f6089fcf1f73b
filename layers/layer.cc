#include "limbic/layers/layer.h"

#include "limbic/layers/layer_section.h"

namespace limbic {

Tensor Layer::operator()(const Tensor& x, const Mode& mode) const {
  const LayerSection section(*this);
  Tensor y = forward(x, mode);
  if (mode.observer) mode.observer(*this, x, y);
  return y;
}

}  // namespace limbic
