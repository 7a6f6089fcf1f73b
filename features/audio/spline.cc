#include "limbic/features/audio/spline.h"

#include <algorithm>

#include "limbic/kernels/cpu/scratch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "limbic/features/audio/spline.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace limbic::HWY_NAMESPACE {
namespace {

#include "limbic/kernels/cpu/lanes-inl.h"

void resample_spline(std::span<const SplineResampler::Knot> knots, std::span<const SplineResampler::Point> points,
                     const float* y, float* out) {
  const Index last = std::ssize(knots) - 1;
  const Scratch<> scratch((last + 1) * lane_count);
  float* c = scratch.data();

  Lanes slope = splat(0), right_side = splat(0);
  for (Index k = 0; k < last; ++k) {
    const Lanes next_slope =
        (load(y + (k + 1) * lane_count) - load(y + k * lane_count)) * splat(knots[k].inverse_width);
    right_side = hn::NegMulAdd(splat(knots[k].forward), right_side, next_slope - slope);
    store(right_side * splat(knots[k].inverse_pivot), c + k * lane_count);
    slope = next_slope;
  }
  Lanes curvature = splat(0);
  store(curvature, c + last * lane_count);
  for (Index k = last - 1; k >= 0; --k) {
    curvature = hn::NegMulAdd(splat(knots[k].backward), curvature, load(c + k * lane_count));
    store(curvature, c + k * lane_count);
  }
  for (const SplineResampler::Point& point : points) {
    const Index left = point.knot * lane_count, right = left + lane_count;
    const Lanes line = hn::MulAdd(splat(point.y_left), load(y + left), splat(point.y_right) * load(y + right));
    const Lanes bend = hn::MulAdd(splat(point.c_left), load(c + left), splat(point.c_right) * load(c + right));
    store(hn::Max(line + bend, splat(0)), out);
    out += lane_count;
  }
}

}  // namespace
}  // namespace limbic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace limbic {

HWY_EXPORT(resample_spline);

SplineResampler::SplineResampler(std::span<const double> knots, std::span<const double> points,
                                 std::span<const double> gains)
    : knots_(knots.size()), points_(points.size()) {
  const auto width = [&](Index k) { return knots[k + 1] - knots[k]; };
  knots_[0].inverse_width = 1 / width(0);  // its zeros keep c[0] = 0
  double forward = 0;
  for (Index k = 1; k + 1 < std::ssize(knots); ++k) {
    const double pivot = 2 * (width(k - 1) + width(k)) - forward * width(k - 1);
    Knot& knot = knots_[k];
    knot.inverse_width = 1 / width(k);
    knot.forward = forward;
    knot.inverse_pivot = 1 / pivot;
    knot.backward = forward = width(k) / pivot;
  }
  for (Index i = 0; i < std::ssize(points); ++i) {
    Point& point = points_[i];
    point.knot = std::upper_bound(knots.begin() + 1, knots.end() - 1, points[i]) - knots.begin() - 1;
    const double h = width(point.knot);
    const double right = (points[i] - knots[point.knot]) / h, left = 1 - right;
    point.y_left = gains[i] * left;
    point.y_right = gains[i] * right;
    point.c_left = gains[i] * (left * left * left - left) * h * h;
    point.c_right = gains[i] * (right * right * right - right) * h * h;
  }
}

void SplineResampler::resample(const float* values, float* out) const {
  HWY_DYNAMIC_DISPATCH(resample_spline)(knots_, points_, values, out);
}

}  // namespace limbic
#endif
