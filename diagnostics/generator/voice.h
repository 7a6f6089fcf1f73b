#pragma once

#include <vector>

#include "limbic/diagnostics/generator/performance.h"

namespace limbic::generator {

inline constexpr int voice_rate = 16000;

/// What sets a speaker's voice apart.
struct Voice {
  double pitch = 0;          ///< Hz
  double formant_scale = 1;  ///< a shorter vocal tract has higher formants
  double breathiness = 0;
};

Voice make_voice(bool high, Random random);

/// Source-filter synthesis. Arousal raises the pitch, its range, the level and the brightness. Pleasure makes syllables
/// rise and lifts the formants, as smiling does; displeasure makes them fall and the voice rough.
std::vector<float> speak(const Voice& voice, const Utterance& utterance, Affect affect, double seconds, Random random);

}  // namespace limbic::generator
