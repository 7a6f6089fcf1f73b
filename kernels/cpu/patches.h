#pragma once

#include <cstdint>
#include <vector>

#include "limbic/kernels/conv.h"
#include "limbic/kernels/cpu/prefetcher.h"

// Convolution and its input gradient have one form: each target pixel is a patch of source values times the weights.
// Pixels near an edge have smaller patches, because taps on padding add nothing. A PatchPlan sorts the pixels into
// regions of equal patches. Any few pixels of a region, from any images, then make one tile of a matrix product that
// reads the source in place and never multiplies padding.

namespace limbic::kernels {

/// Source values that follow one another, and so do their rows of the weights.
struct Run {
  Index source;  ///< from the pixel's own place in the source
  Index weight_row;
  Index length;
};

/// The sum for one place of a target pixel's pool window. Without pooling there is just place 0.
struct Patch {
  int place;
  std::vector<Run> runs;
};

/// A grid of target pixels whose patches have the same runs.
struct Region {
  Index rows, columns;
  Index source, target;  ///< of the first pixel, inside an image
  std::vector<Patch> patches;
};

/// Distances, in values, between neighbours in a region.
struct Steps {
  Index image, row, column, group;
};

struct PatchPlan {
  std::vector<Region> regions;
  Steps source, target;
  Index groups;
  Index outputs;      ///< values that a group gives to each target pixel
  Index weight_rows;  ///< taps x values that a group takes from each source pixel
};

/// From x to y.
PatchPlan plan_forward(const ConvShape& shape);
/// From dz to dx, given the distances between dz's groups, rows and images.
PatchPlan plan_input_gradient(const ConvShape& shape, Index dz_group, Index dz_row, Index dz_image);

/// target = patches of source x weights + bias, then ReLU and max pooling if asked, on the calling thread.
struct PatchProduct {
  const PatchPlan& plan;
  Index images;
  const float* source;
  const float* weights;  ///< [groups, weight_rows, outputs padded to whole vectors]
  const float* bias;     ///< [groups, outputs padded to whole vectors]
  float* target;
  bool rectify = false;
  std::uint8_t* winners = nullptr;
  /// Threads that share the same images each take one part of every region.
  Index part = 0, parts = 1;
  Prefetcher next_chunk;
};
void run(OnCpu, const PatchProduct& product);

/// How many images to work on at a time so that `values_per_image` of each stay in the L2 cache.
Index images_per_chunk(Index values_per_image);

}  // namespace limbic::kernels
