#pragma once

#include <memory>
#include <span>
#include <vector>

#include "limbic/kernels/index.h"

struct soxr;

namespace limbic {

/// Changes the rate of one channel, a block at a time, without delay. Equal rates leave the samples as they are.
class Resampler {
 public:
  /// Sets memory aside for `expected` output samples.
  Resampler(int from_rate, int to_rate, Index expected);

  void push(std::span<const float> samples);
  void push_silence(Index count);
  /// All of the output.
  std::vector<float> finish();

 private:
  /// Returns how many samples came out. Null input drains the filter.
  std::size_t process(std::span<const float>& input);

  std::unique_ptr<soxr, void (*)(soxr*)> filter_;
  std::vector<float> output_;
};

}  // namespace limbic
