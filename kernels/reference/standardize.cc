#include "limbic/kernels/standardize.h"

#include <cmath>

namespace limbic::kernels {

void run(OnReference, const Standardize& standardize) {
  const Index length = standardize.length;
  with_element_type(standardize.type, [&]<class T>(T) {
    for (Index row = 0; row < standardize.rows; ++row) {
      const T* x = static_cast<const T*>(standardize.x) + row * length;
      double sum = 0;
      for (Index i = 0; i < length; ++i) sum += x[i];
      const double mean = sum / length;
      double squares = 0;
      for (Index i = 0; i < length; ++i) squares += (x[i] - mean) * (x[i] - mean);
      const double scale = 1 / std::sqrt(squares / length + standardize.epsilon);
      for (Index i = 0; i < length; ++i) standardize.y[row * length + i] = (x[i] - mean) * scale;
      standardize.scale[row] = scale;
    }
  });
}

void run(OnReference, const StandardizeGradient& standardize) {
  const auto [rows, length, y, scale, dy, dx] = standardize;
  for (Index row = 0; row < rows; ++row) {
    double sum = 0;
    double along_y = 0;
    for (Index i = row * length; i < (row + 1) * length; ++i) {
      sum += dy[i];
      along_y += double{dy[i]} * y[i];
    }
    for (Index i = row * length; i < (row + 1) * length; ++i) {
      dx[i] = scale[row] * (dy[i] - sum / length - y[i] * along_y / length);
    }
  }
}

}  // namespace limbic::kernels
