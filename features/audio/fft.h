#pragma once

#include <vector>

#include "limbic/kernels/index.h"

namespace limbic {

/// How a size splits into butterflies. Part of RealFft.
struct FftPlan {
  struct Root {
    float re, im;
  };
  Index size = 0;
  std::vector<Index> radices;    ///< their product is size / 2, or size if that is odd
  std::vector<Index> positions;  ///< where the butterflies leave each bin
  std::vector<Root> roots;       ///< exp(-2 pi i n / size)
};

/// The discrete Fourier transform of a block of real frames (see frame_block.h). Any size works, in time proportional
/// to the size times the sum of its prime factors.
class RealFft {
 public:
  explicit RealFft(Index size);

  Index size() const { return plan_.size; }
  Index bins() const { return size() / 2 + 1; }

  /// X[k] = sum_n x[n] exp(-2 pi i k n / size).
  /// frames: [size, lanes], used up as working space. spectrum: [bins, 2, lanes], real and imaginary parts.
  void forward(float* frames, float* spectrum) const;

  /// |X[k]|^2 in place of X[k]. power: [bins, lanes].
  void forward_power(float* frames, float* power) const;

  /// x[n] = sum_k X[k] exp(2 pi i k n / size), over all k with X[size - k] = conj X[k], and not divided by the size.
  /// spectrum: [bins, 2, lanes], used up as working space. frames: [size, lanes].
  void inverse(float* spectrum, float* frames) const;

 private:
  FftPlan plan_;
};

/// |X[k]|^2. spectrum: [bins, 2, lanes]. power: [bins, lanes].
void power_spectrum(const float* spectrum, Index bins, float* power);

}  // namespace limbic
