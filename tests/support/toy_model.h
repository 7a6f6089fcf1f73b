#pragma once

#include "limbic/layers/builder.h"
#include "limbic/models/network_classifier.h"
#include "limbic/models/standardizer.h"

// A user's own model on made-up tracks: the smallest thing that goes through training.

namespace limbic {

/// The input "point": two numbers a window.
class Points : public Extractor {
 public:
  std::string name() const override { return "point"; }
  std::string identity() const override { return name(); }
  Shape window_shape() const override { return {2}; }
  DType dtype() const override { return DType::float32; }
  Track extract(const Source& source) const override { throw FileError(source.path, "points come from no file"); }
};

/// Standardizer, then Linear.
class ToyNetwork : public Network {
 public:
  explicit ToyNetwork(const Blueprint& blueprint) : linear_(2, blueprint.classes, blueprint.random) {}
  static Extractors inputs(const Settings& /*settings*/) { return {std::make_shared<Points>()}; }

  void prepare(const Dataset& training) override { standardizer_.fit(training, "point"); }
  Tensor forward(const Batch& batch, const Mode& mode) const override {
    return linear_(standardizer_(batch["point"], mode), mode);
  }

 private:
  void declare(Members& members) override {
    members.module("standardizer", standardizer_);
    members.module("linear", linear_);
  }

  Standardizer standardizer_{2};
  Linear linear_;
};

inline ModelType toy_model() { return network_type<ToyNetwork>("toy", "a linear model on points"); }

/// A clip whose windows are the pairs in `points`.
inline Dataset::Entry toy_clip(const std::vector<float>& points, int label = 0, const std::string& subject = "",
                               double duration = 3) {
  const Index count = std::ssize(points) / 2;
  std::vector<std::int32_t> rows(count);
  for (Index i = 0; i < count; ++i) rows[i] = static_cast<std::int32_t>(i);
  return {{.name = "clip", .label = label, .subject = subject},
          {{"point", {Tensor::from({count, 2}, points), Tensor::from({count}, rows), duration}}}};
}

}  // namespace limbic
