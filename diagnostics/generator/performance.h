#pragma once

#include <vector>

#include "limbic/tensor/random.h"

namespace limbic::generator {

/// An emotion as two factors, each about -1 to 1. A factor of 0 shows nothing.
struct Affect {
  double arousal = 0;
  double pleasure = 0;
};

struct Syllable {
  double start = 0;  ///< seconds
  double length = 0;
  double openness = 0;   ///< of the vowel: 0 as in "beet", 1 as in "bat"
  double frontness = 0;  ///< 0 as in "boot", 1 as in "beet"
  double stress = 0;     ///< 0 to 1
  bool fricative = false;

  /// Rises from 0 to 1 and falls back within the syllable.
  double envelope(double time) const;
};

/// What is said: the voice sounds it, and the lips follow it.
using Utterance = std::vector<Syllable>;

/// Nonsense syllables that fill the time, faster with higher arousal.
Utterance make_utterance(double seconds, double arousal, Random random);

/// The last syllable that has begun, or else the first.
const Syllable& syllable_at(const Utterance& utterance, double time);

}  // namespace limbic::generator
