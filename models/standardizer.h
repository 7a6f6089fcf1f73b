#pragma once

#include "limbic/datasets/dataset.h"
#include "limbic/layers/layer.h"

namespace limbic {

/// y = (x - mean) / deviation for each feature, with the statistics of the training windows.
class Standardizer : public Layer {
 public:
  explicit Standardizer(Index features);

  /// From the float32 input of that name. A feature that never varies in training is only centred.
  void fit(const Dataset& training, const std::string& input);

  std::string description() const override { return "Standardizer"; }

 private:
  Tensor forward(const Tensor& x, const Mode& mode) const override;
  void declare(Members& members) override;

  Tensor mean_, deviation_;
};

}  // namespace limbic
