#include "limbic/features/media/resampler.h"

#include <soxr.h>

#include <algorithm>
#include <array>

#include "limbic/kernels/error.h"

namespace limbic {

constexpr Index block_size = 4096;

Resampler::Resampler(int from_rate, int to_rate, Index expected) : filter_(nullptr, soxr_delete) {
  output_.reserve(expected);
  if (from_rate == to_rate) return;
  soxr_error_t error = nullptr;
  const soxr_quality_spec_t quality = soxr_quality_spec(SOXR_HQ, 0);
  filter_.reset(soxr_create(from_rate, to_rate, 1, &error, nullptr, &quality, nullptr));
  if (error != nullptr) throw Error("cannot resample from {} to {} Hz: {}", from_rate, to_rate, error);
}

std::size_t Resampler::process(std::span<const float>& input) {
  std::array<float, block_size> block;
  std::size_t taken = 0;
  std::size_t made = 0;
  const soxr_error_t error =
      soxr_process(filter_.get(), input.data(), input.size(), &taken, block.data(), block.size(), &made);
  if (error != nullptr) throw Error("cannot resample: {}", error);
  output_.insert(output_.end(), block.begin(), block.begin() + made);
  input = input.subspan(taken);
  return made;
}

void Resampler::push(std::span<const float> samples) {
  if (filter_ == nullptr) {
    output_.insert(output_.end(), samples.begin(), samples.end());
    return;
  }
  while (!samples.empty()) process(samples);
}

void Resampler::push_silence(Index count) {
  static constexpr std::array<float, block_size> zeros{};
  for (; count > 0; count -= block_size) push(std::span(zeros).first(std::min(count, block_size)));
}

std::vector<float> Resampler::finish() {
  std::span<const float> nothing;
  while (filter_ != nullptr && process(nothing) > 0) {
  }
  return std::move(output_);
}

}  // namespace limbic
