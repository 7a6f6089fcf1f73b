#pragma once

#include <vector>

#include "limbic/diagnostics/generator/performance.h"
#include "limbic/features/image.h"

namespace limbic::generator {

inline constexpr int frame_rate = 25;
inline constexpr Index frame_size = 128;

/// What sets a subject's face apart. Lengths are in half widths of the head, and shades from 0 to 255.
struct Looks {
  double skin = 0;
  double hair = 0;
  double shirt = 0;
  double hair_length = 0;
  double head_height = 0;
  double eye_spacing = 0;
  double brow_thickness = 0;
  double nose_length = 0;
  double mouth_width = 0;
};

Looks make_looks(bool long_hair, Random random);

/// Grey frames of a head that sways, blinks and mouths the utterance. Pleasure lifts and widens the corners of the
/// mouth. Arousal opens the eyes and the mouth, and with displeasure draws the brows down into a frown.
std::vector<Image> film(const Looks& looks, const Utterance& utterance, Affect affect, double seconds, Random random);

}  // namespace limbic::generator
