#pragma once

#include "limbic/kernels/conv.h"
#include "limbic/kernels/cpu/prefetcher.h"

// Unless a convolution is depthwise, the CPU has two ways to ConvGradient, and takes the one with less to do.

namespace limbic::kernels {

/// Matrix products over all of dz, the gradient before ReLU and pooling.
struct DenseConvGradient : ConvGradient {};
void run(OnCpu, const DenseConvGradient& conv);

/// Visits only the winners of the pool windows, since dz is 0 everywhere else. For one group.
struct SparseConvGradient : ConvGradient {};
void run(OnCpu, const SparseConvGradient& conv);

/// The windows in which one tap lies on the input.
struct Reach {
  Reach(const WindowAxis& axis, Index tap);
  Index first, count;
};

/// The same convolution on an input that has its padding written out.
ConvShape with_padding_stored(ConvShape shape);

/// How many threads share the batch. Each sums the weights' gradient over its own images, and those sums are added in
/// a fixed order, so the bits do not depend on timing.
Index gradient_parts(const ConvShape& shape);

/// For all that belongs to the chunk of images after the one at `first`, as far as it lies before `end`.
Prefetcher next_chunk(const ConvGradient& conv, Index first, Index chunk, Index end);

}  // namespace limbic::kernels
