#pragma once

#include <span>

#include "limbic/features/audio/is10_frames.h"

namespace limbic {

/// Smooths the descriptors, adds their deltas, and writes the statistics of each in the order of is10_names().
void summarise_descriptors(const Is10Descriptors& descriptors, std::span<float> features);

}  // namespace limbic
