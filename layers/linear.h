#pragma once

#include "limbic/layers/init.h"
#include "limbic/layers/layer.h"

namespace limbic {

struct LinearOptions {
  bool bias = true;
  Init init = Init::glorot;
};

/// y = x W + b:  [..., inputs] -> [..., outputs]
class Linear : public Layer {
 public:
  Linear(Index inputs, Index outputs, Random& random, const LinearOptions& options = {})
      : Linear(Shape{inputs}, outputs, random, options) {}
  /// After a flatten: `features` is the shape that was flattened, which decides the order of the inputs in a file.
  Linear(const Shape& features, Index outputs, Random& random, const LinearOptions& options = {});

  /// This layer and a ReLU, in one kernel.
  Tensor with_relu(const Tensor& x) const;

  std::string description() const override;
  Index flops(const Shape& x, const Shape& y) const override { return 2 * x[-1] * y.count(); }

 private:
  Tensor forward(const Tensor& x, const Mode& mode) const override;
  void declare(Members& members) override;

  Shape features_;
  Tensor weights_;  // [inputs, outputs]
  Tensor bias_;     // [outputs]
};

}  // namespace limbic
