#include "limbic/features/audio/is10_spectral.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "limbic/features/audio/fft.h"
#include "limbic/features/audio/lsp.h"
#include "limbic/features/audio/mel.h"
#include "limbic/kernels/cpu/scratch.h"

namespace limbic {
namespace {

constexpr Index frame_length = 400;
constexpr Index fft_size = 512;
constexpr Index margin = (fft_size - frame_length) / 2;  // the frame sits in the middle of the transform
constexpr Index cepstrum_bands = 26;
constexpr float pre_emphasis = 0.97F;

struct Tables {
  Tables() {
    double sum = 0;
    for (Index n = 0; n < frame_length; ++n) {
      sum += hamming[n] = 0.54 - 0.46 * std::cos(2 * std::numbers::pi * n / (frame_length - 1));
    }
    intensity_gain = 1e6 * hamming[0] / sum;
  }
  std::array<float, frame_length> hamming;
  float intensity_gain;
  RealFft fft{fft_size};
  RealFft fft_at_11_khz{fft_size * 11 / 16};
  FilterBank fine_bands = mel_filter_bank({.bands = cepstrum_bands, .high = 8000, .first_bin = 2});
  FilterBank coarse_bands = mel_filter_bank({.bands = is10_mel_band_count, .high = 6500, .first_bin = 2});
  FilterBank cepstrum = cepstrum_filter_bank(is10_mfcc_count, cepstrum_bands, 22);
};

/// Resamples each frame to 11 kHz, by a shorter inverse transform of its bins up to 4250 Hz, and fits the predictor to
/// the first 25 ms of that. Uses up the spectrum, and `samples` as working space.
void find_lsp(const Tables& tables, float* spectrum, float* samples, float* angles) {
  constexpr Index kept_bins = 137;
  constexpr Index resampled_length = frame_length * 11 / 16;
  static_assert(is10_lsp_count == predictor_order);
  const Index lanes = frame_lanes();
  for (Index lane = 0; lane < lanes; ++lane) spectrum[lane] *= 2;  // IS10 counts the constant term twice
  std::fill(spectrum + 2 * kept_bins * lanes, spectrum + 2 * tables.fft_at_11_khz.bins() * lanes, 0.0F);
  tables.fft_at_11_khz.inverse(spectrum, samples);
  const Scratch<> predictor(predictor_order * lanes);
  fit_predictor(samples, resampled_length, predictor.data());
  line_spectral_frequencies(predictor.data(), angles);
}

}  // namespace

void describe_spectrum(const FrameBlock& frames, float* descriptors) {
  static const Tables tables;
  const Index lanes = frame_lanes();
  float* loudness = descriptors;
  float* mfcc = loudness + is10_loudness_count * lanes;
  float* mel_bands = mfcc + is10_mfcc_count * lanes;
  float* lsp = mel_bands + is10_mel_band_count * lanes;

  // In IS10, only the first sample of a frame counts towards its loudness.
  const float* first = frames.row(0);
  for (Index lane = 0; lane < lanes; ++lane) {
    loudness[lane] = std::pow(tables.intensity_gain * first[lane] * first[lane], 0.3F);
  }

  const Scratch<> samples(fft_size * lanes), spectrum(2 * tables.fft.bins() * lanes), bands(cepstrum_bands * lanes);
  std::fill_n(samples.data(), margin * lanes, 0.0F);
  frames.apply_window(tables.hamming, pre_emphasis, samples.data() + margin * lanes);
  std::fill_n(samples.data() + (margin + frame_length) * lanes, margin * lanes, 0.0F);
  tables.fft.forward(samples.data(), spectrum.data());

  float* power = samples.data();
  power_spectrum(spectrum.data(), tables.fft.bins(), power);
  tables.fine_bands.apply_log(power, 1e-8F, bands.data());
  tables.cepstrum.apply(bands.data(), mfcc);
  tables.coarse_bands.apply_log(power, 1e-12F, mel_bands);
  find_lsp(tables, spectrum.data(), samples.data(), lsp);
}

}  // namespace limbic
