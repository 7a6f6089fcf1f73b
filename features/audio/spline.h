#pragma once

#include <span>
#include <vector>

#include "limbic/kernels/index.h"

namespace limbic {

/// Resamples a block of frames (see frame_block.h) with a natural cubic spline. The knots and the points that are read
/// are the same for all frames, so the spline's equations are solved ahead, but for their right-hand side.
class SplineResampler {
 public:
  /// Thomas's elimination of the equations for c = y'' / 6, where h[k] is the distance from knot k to the next:
  ///   h[k-1] c[k-1] + 2 (h[k-1] + h[k]) c[k] + h[k] c[k+1] = slope[k] - slope[k-1]
  struct Knot {
    float inverse_width = 0;  ///< 1 / h[k]
    float forward = 0;        ///< the multiple of equation k - 1 that is subtracted
    float inverse_pivot = 0;
    float backward = 0;  ///< h[k] / pivot
  };
  /// A point is a weighted sum of y and c at the knots on both sides.
  struct Point {
    Index knot = 0;
    float y_left = 0, y_right = 0, c_left = 0, c_right = 0;
  };

  /// At least two knots, ascending. Each point's value is multiplied by its gain.
  SplineResampler(std::span<const double> knots, std::span<const double> points, std::span<const double> gains);

  /// Negative results become 0, as suits magnitudes. values: [knots, lanes]. out: [points, lanes].
  void resample(const float* values, float* out) const;

 private:
  std::vector<Knot> knots_;
  std::vector<Point> points_;
};

}  // namespace limbic
