#include "limbic/diagnostics/generator/voice.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

namespace limbic::generator {
namespace {

using std::numbers::pi;

/// One formant:  y[n] = (1 - b - c) x[n] + b y[n-1] + c y[n-2],  b = 2 r cos(2 pi f / rate),  c = -r^2
class Resonator {
 public:
  void tune(double frequency, double bandwidth) {
    const double radius = std::exp(-pi * bandwidth / voice_rate);
    b_ = 2 * radius * std::cos(2 * pi * frequency / voice_rate);
    c_ = -radius * radius;
  }
  double filter(double x) {
    const double y = (1 - b_ - c_) * x + b_ * last_ + c_ * before_last_;
    before_last_ = std::exchange(last_, y);
    return y;
  }

 private:
  double b_ = 0;
  double c_ = 0;
  double last_ = 0;
  double before_last_ = 0;
};

/// The vocal folds. While they are open (u from 0 to 1) the air flow is u^2 - u^3, and what is heard is its slope.
class Glottis {
 public:
  /// Roughness makes each cycle's length and strength stray.
  explicit Glottis(double roughness) : roughness_(roughness) {}

  double next(double pitch, Random& random) {
    phase_ += pitch * jitter_ / voice_rate;
    if (phase_ >= 1) {
      phase_ -= 1;
      jitter_ = 1 + 0.02 * roughness_ * random.normal();
      shimmer_ = 1 + 0.15 * roughness_ * random.normal();
    }
    constexpr double open_share = 0.6;
    const double u = phase_ / open_share;
    return u < 1 ? shimmer_ * (2 * u - 3 * u * u) : 0;
  }

 private:
  double roughness_;
  double phase_ = 0;
  double jitter_ = 1;
  double shimmer_ = 1;
};

double pitch_at(const Voice& voice, const Syllable& syllable, Affect affect, double time) {
  const double progress = std::clamp((time - syllable.start) / syllable.length, 0.0, 1.0);
  const double accent = (0.22 + 0.12 * affect.arousal) * (syllable.stress - 0.5);
  const double glide = 0.25 * affect.pleasure * (progress - 0.5);
  return voice.pitch * std::exp2(0.25 * affect.arousal + accent + glide);
}

/// Brings the sound to a root-mean-square level, and adds the noise of a room.
void set_level(std::vector<float>& samples, double level, Random& random) {
  double energy = 1e-12;
  for (const float sample : samples) energy += sample * sample;
  const double gain = level / std::sqrt(energy / static_cast<double>(samples.size()));
  const double noise = random.uniform(0.001, 0.003);
  for (float& sample : samples) sample = static_cast<float>(gain * sample + noise * random.uniform(-1, 1));
}

}  // namespace

Voice make_voice(bool high, Random random) {
  return {.pitch = (high ? 195 : 120) * random.uniform(0.88, 1.12),
          .formant_scale = (high ? 1.08 : 0.97) * random.uniform(0.96, 1.04),
          .breathiness = random.uniform(0.02, 0.06)};
}

std::vector<float> speak(const Voice& voice, const Utterance& utterance, Affect affect, double seconds, Random random) {
  constexpr Index block = voice_rate / 400;  // samples for which pitch, level and formants stay as they are
  const double formant_scale = voice.formant_scale * (1 + 0.06 * affect.pleasure);
  const double dullness = std::clamp(0.55 - 0.3 * affect.arousal, 0.0, 0.9);  // pole of the source's low-pass filter
  Glottis glottis(std::max(0.6 - 0.5 * affect.pleasure, 0.1));
  std::array<Resonator, 4> tract;
  double openness = 0.5;
  double frontness = 0.5;
  double source = 0;
  double last_noise = 0;

  std::vector<float> samples(std::llround(seconds * voice_rate));
  for (Index begin = 0; begin < std::ssize(samples); begin += block) {
    const double time = static_cast<double>(begin) / voice_rate;
    const Syllable& syllable = syllable_at(utterance, time);
    openness += 0.1 * (syllable.openness - openness);  // the tongue takes some 25 ms to move
    frontness += 0.1 * (syllable.frontness - frontness);
    tract[0].tune(formant_scale * (300 + 450 * openness), 80);
    tract[1].tune(formant_scale * (950 + 1200 * frontness), 110);
    tract[2].tune(formant_scale * 2600, 160);
    tract[3].tune(formant_scale * 3500, 220);

    const double pitch = pitch_at(voice, syllable, affect, time);
    const double level = syllable.envelope(time) * (0.6 + 0.4 * syllable.stress);
    const bool hissing = syllable.fricative && time >= syllable.start && time < syllable.start + 0.2 * syllable.length;
    for (Index n = begin; n < std::min(begin + block, std::ssize(samples)); ++n) {
      const double noise = random.uniform(-1, 1);
      source = dullness * source + (1 - dullness) * glottis.next(pitch, random);
      double sample = hissing ? 0 : level * (source + voice.breathiness * noise);
      for (Resonator& formant : tract) sample = formant.filter(sample);
      if (hissing) sample += 0.12 * (noise - std::exchange(last_noise, noise));
      samples[n] = static_cast<float>(sample);
    }
  }
  set_level(samples, 0.04 * std::exp2(0.6 * affect.arousal + random.uniform(-0.3, 0.3)), random);
  return samples;
}

}  // namespace limbic::generator
