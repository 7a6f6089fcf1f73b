#include "limbic/diagnostics/generator/performance.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace limbic::generator {

double Syllable::envelope(double time) const {
  const double progress = (time - start) / length;
  return progress <= 0 || progress >= 1 ? 0 : std::sqrt(std::sin(std::numbers::pi * progress));
}

Utterance make_utterance(double seconds, double arousal, Random random) {
  const double usual_length = 0.22 * std::exp2(-0.25 * arousal);
  Utterance utterance;
  for (double time = random.uniform(0.03, 0.12); utterance.empty() || time < seconds;) {
    utterance.push_back({.start = time,
                         .length = usual_length * random.uniform(0.7, 1.3),
                         .openness = random.uniform(),
                         .frontness = random.uniform(),
                         .stress = random.uniform(),
                         .fricative = random.uniform() < 0.3});
    const bool ends_word = random.uniform() < 0.3;
    time += utterance.back().length + usual_length * (ends_word ? random.uniform(0.3, 0.7) : 0.05);
  }
  return utterance;
}

const Syllable& syllable_at(const Utterance& utterance, double time) {
  const auto next = std::ranges::upper_bound(utterance, time, {}, &Syllable::start);
  return next == utterance.begin() ? *next : *(next - 1);
}

}  // namespace limbic::generator
