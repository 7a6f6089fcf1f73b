#include "limbic/kernels/cpu/conv_gradient.h"

#include <algorithm>

#include "limbic/kernels/cpu/conv_depthwise.h"
#include "limbic/kernels/parallel.h"

namespace limbic::kernels {
namespace {

/// Pairs of a window and a tap that lies on the input.
Index taps_on_input(const WindowAxis& axis) {
  Index taps = 0;
  for (Index tap = 0; tap < axis.size; ++tap) taps += Reach(axis, tap).count;
  return taps;
}

/// Both counts are multiply-adds for one image and filter. The sparse way cannot skip padding, fills whole vectors of
/// channels, and needs a load for each multiply-add, which makes one cost about 2.5 times as much.
bool sparse_is_faster(const ConvShape& shape) {
  constexpr Index widest_vector = 16;
  const Index dense = taps_on_input(shape.height) * taps_on_input(shape.width) * shape.channels;
  const Index sparse = shape.pool_height.output * shape.pool_width.output * shape.height.size * shape.width.size *
                       round_up(shape.channels, widest_vector);
  const bool offsets_fit =
      std::max(with_padding_stored(shape).input_size(), shape.patch_size() * shape.filters) < 1 << 26;
  return shape.rectify && shape.groups == 1 && offsets_fit && 5 * sparse < 2 * dense;
}

}  // namespace

Reach::Reach(const WindowAxis& axis, Index tap) {
  const Index start = axis.source(0, tap);
  const Index end = std::min(axis.output, start < axis.input ? ceil_div(axis.input - start, axis.stride) : 0);
  first = start >= 0 ? 0 : ceil_div(-start, axis.stride);
  count = std::max<Index>(end - first, 0);
}

ConvShape with_padding_stored(ConvShape shape) {
  for (WindowAxis* axis : {&shape.height, &shape.width}) {
    axis->input = axis->padding + std::max(axis->input, axis->source(axis->output - 1, axis->size - 1) + 1);
    axis->padding = 0;
  }
  return shape;
}

Index gradient_parts(const ConvShape& shape) {
  const Index products = shape.batch * shape.height.output * shape.width.output * shape.filters * shape.patch_size();
  return std::max<Index>(std::min({products / products_per_thread, shape.batch, Index{thread_count()}}), 1);
}

Prefetcher next_chunk(const ConvGradient& conv, Index first, Index chunk, Index end) {
  const Index next = first + chunk;
  const Index images = std::min(chunk, end - next);
  const Index input = conv.shape.input_size();
  const Index output = conv.shape.output_size();
  return Prefetcher()
      .add(conv.dx, next * input, images * input)
      .add(conv.x, next * input, images * input)
      .add(conv.winners, next * output, images * output)
      .add(conv.dy, next * output, images * output);
}

void run(OnCpu backend, const ConvGradient& conv) {
  if (is_depthwise(conv.shape)) {
    run(backend, DepthwiseConvGradient{conv});
  } else if (sparse_is_faster(conv.shape)) {
    run(backend, SparseConvGradient{conv});
  } else {
    run(backend, DenseConvGradient{conv});
  }
}

}  // namespace limbic::kernels
