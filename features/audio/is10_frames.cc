#include "limbic/features/audio/is10_frames.h"

#include <algorithm>

#include "limbic/features/audio/is10_spectral.h"
#include "limbic/features/audio/pitch.h"
#include "limbic/kernels/cpu/scratch.h"
#include "limbic/kernels/parallel.h"

namespace limbic {
namespace {

Index frames_in(Index samples) { return (samples - pitch_frame_length) / is10_hop + 1; }

}  // namespace

Is10Frames::Is10Frames(std::span<const float> samples)
    : samples_(samples),
      pitch_(frames_in(std::ssize(samples))),
      spectral_(pitch_.size() * is10_spectral_count * sizeof(float)) {
  constexpr Index frames_worth_a_thread = 64;
  const Index frames = std::ssize(pitch_), lanes = frame_lanes();
  parallel_for(ceil_div(frames, lanes), frames_worth_a_thread / lanes, [&](Index begin, Index end) {
    FrameBlock block(pitch_frame_length, is10_hop);
    const Scratch<> descriptors(is10_spectral_count * lanes), frequency(lanes), voicing(lanes);
    for (Index first = begin * lanes; first < end * lanes; first += lanes) {
      block.load(samples.subspan(first * is10_hop));
      describe_spectrum(block, descriptors.data());
      estimate_pitch(block, frequency.data(), voicing.data());
      for (Index lane = 0; lane < std::min(lanes, frames - first); ++lane) {
        float* row = spectral_row(first + lane);
        for (Index i = 0; i < is10_spectral_count; ++i) row[i] = descriptors[i * lanes + lane];
        pitch_[first + lane] = {.frequency = frequency[lane], .voicing = voicing[lane]};
      }
    }
  });
  f0_ = track_pitch(pitch_);
  perturbation_ = measure_perturbation(samples, f0_, is10_hop);
}

float* Is10Frames::spectral_row(Index frame) const {
  return static_cast<float*>(spectral_.data()) + frame * is10_spectral_count;
}

Is10Descriptors Is10Frames::window(Index start, Index length) const {
  const Index first = start / is10_hop, frames = frames_in(length);
  Is10Descriptors result{.spectral = {.values = spectral_row(first), .rows = frames, .columns = is10_spectral_count},
                         .pitch = std::span(pitch_).subspan(first, frames)};
  result.f0 = track_pitch(result.pitch);
  result.perturbation.assign(perturbation_.begin() + first, perturbation_.begin() + first + frames - 1);

  // A clip's first frame is unvoiced, which can change F0 in its first two frames. The voiced run that starts there
  // then meets other cycles, and is measured again. Later runs start where they did, and give what they gave.
  const auto& f0 = result.f0;
  if (f0[0] != f0_[first] || f0[1] != f0_[first + 1]) {
    const std::span<const float> leading_run(f0.begin(), std::find(f0.begin() + 2, f0.end(), 0.0F));
    std::ranges::copy(measure_perturbation(samples_.subspan(start, length), leading_run, is10_hop),
                      result.perturbation.begin());
  }
  return result;
}

}  // namespace limbic
