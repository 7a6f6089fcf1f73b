#include "limbic/models/standardizer.h"

#include <cmath>

#include "limbic/tensor/operands.h"
#include "limbic/tensor/ops/elementwise.h"

namespace limbic {

Standardizer::Standardizer(Index features)
    : mean_(Tensor::zeros({features})), deviation_(Tensor::full({features}, 1)) {}

void Standardizer::fit(const Dataset& training, const std::string& input) {
  const Index features = mean_.count();
  // Welford's running mean and sum of squared distances, in float64.
  std::vector<double> mean(features);
  std::vector<double> squares(features);
  double seen = 0;
  for (const Window& window : training.windows()) {
    const Track& track = training.track(window.clip, input);
    check_shape("Standardizer", "a window", track.rows, {track.rows.size(0), features});
    const Index steps = track.windows.count() / track.windows.size(0);
    for (Index step = 0; step < steps; ++step) {
      const float* x =
          track.rows.data() + track.windows.data<std::int32_t>()[window.position * steps + step] * features;
      const double share = 1 / ++seen;
      for (Index i = 0; i < features; ++i) {
        const double distance = x[i] - mean[i];
        mean[i] += share * distance;
        squares[i] += distance * (x[i] - mean[i]);
      }
    }
  }
  std::vector<float> deviation(features);
  for (Index i = 0; i < features; ++i) {
    const double spread = std::sqrt(squares[i] / seen);
    deviation[i] = spread > 1e-6 * std::abs(mean[i]) + 1e-12 ? spread : 1;  // less is float32's rounding
  }
  mean_.assign(Tensor::from({features}, std::vector<float>(mean.begin(), mean.end())));
  deviation_.assign(Tensor::from({features}, deviation));
}

Tensor Standardizer::forward(const Tensor& x, const Mode& /*mode*/) const { return (x - mean_) / deviation_; }

void Standardizer::declare(Members& members) {
  members.buffer("mean", mean_);
  members.buffer("deviation", deviation_);
}

}  // namespace limbic
