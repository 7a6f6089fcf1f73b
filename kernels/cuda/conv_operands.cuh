#pragma once

#include <algorithm>
#include <cmath>

#include "limbic/kernels/conv.h"
#include "limbic/kernels/cuda/divisor.cuh"
#include "limbic/kernels/cuda/lanes.cuh"
#include "limbic/kernels/cuda/pack.cuh"

// The matrices of a convolution, none of which is stored: the patches of x, and the patches of dz, which itself is read
// through the pool's winners. All indices have 32 bits.

namespace limbic::kernels::cuda {

/// A row that no image has, even when two are added or a real one is added to it.
inline constexpr int nowhere = -(1 << 30);

/// 0 <= at < size, in one comparison.
constexpr bool within(int at, int size) { return static_cast<unsigned>(at) < static_cast<unsigned>(size); }

struct Pixel {
  int image, y, x;
};

/// The pixels of a batch of images, numbered row by row.
struct PixelOrder {
  Divisor height, width;

  constexpr Pixel operator[](int n) const {
    const auto [line, x] = width.divide(n);
    const auto [image, y] = height.divide(line);
    return {image, y, x};
  }
};

/// One group of channels of channels-last images.
struct Images {
  using Fetched = Quad;

  const float* data;
  int height, width, channels;
  unsigned image_stride, row_stride, pixel_stride;
  bool aligned;
  unsigned first_channel = 0;

  /// [*, height, width, groups x channels]
  static Images packed(const float* data, Index height, Index width, Index groups, Index channels) {
    const unsigned pixel = groups * channels;
    return {data,
            int(height),
            int(width),
            int(channels),
            unsigned(height * width * pixel),
            unsigned(width * pixel),
            pixel,
            whole_quads(data, channels)};
  }

  constexpr Images group(int n) const {
    Images part = *this;
    part.first_channel = n * channels;
    return part;
  }
  constexpr bool contains(int y, int x) const { return within(y, height) && within(x, width); }
  /// Outside the image it means nothing, and may wrap round.
  constexpr unsigned offset(const Pixel& at, int channel) const {
    return at.image * image_stride + at.y * row_stride + at.x * pixel_stride + first_channel + channel;
  }

  __device__ Quad fetch(const Pixel& at, int channel, bool whole) const {
    return load_quad(data + offset(at, channel), contains(at.y, at.x) ? channels - channel : 0, whole);
  }
  static __device__ Quad value(const Quad& fetched) { return fetched; }
};

inline Images input_of(const ConvShape& shape, const float* x) {
  return Images::packed(x, shape.height.input, shape.width.input, shape.groups, shape.group_channels());
}

/// How z, the result of the convolution, is divided into pool windows. Each is a pixel of y.
struct PoolWindows {
  explicit PoolWindows(const ConvShape& shape)
      : order{shape.pool_height.output, shape.pool_width.output},
        size_y(shape.pool_height.size),
        size_x(shape.pool_width.size),
        places(shape.pool_height.size * shape.pool_width.size),
        height(std::min(shape.height.output, shape.pool_height.output * shape.pool_height.size)),
        width(std::min(shape.width.output, shape.pool_width.output * shape.pool_width.size)) {}

  /// The pixel of z at one place of a window. In a partial window it may lie outside.
  constexpr Pixel pixel(const Pixel& window, int place) const {
    const auto [y, x] = size_x.divide(place);
    return {window.image, window.y * size_y.value() + y, window.x * size_x.value() + x};
  }
  constexpr bool contains(const Pixel& z) const { return within(z.y, height) && within(z.x, width); }

  PixelOrder order;
  Divisor size_y, size_x, places;
  int height, width;  ///< of the part of z that lies in some window
};

/// ReLU and max pooling of `Size` neighbouring filters. As the maximum starts from 0, it is also the ReLU.
template <int Size>
struct PoolMaximum {
  __device__ explicit PoolMaximum(bool rectify) {
#pragma unroll
    for (int n = 0; n < Size; ++n) values[n] = rectify ? 0 : -INFINITY;
  }

  __device__ void offer(const Pack<float, Size>& z, int place) {
#pragma unroll
    for (int n = 0; n < Size; ++n) {
      if (z[n] > values[n]) places[n] = place;
      values[n] = maximum(values[n], z[n]);
    }
  }

  __device__ Pack<std::uint8_t, Size> winners() const {
    Pack<std::uint8_t, Size> bytes;
#pragma unroll
    for (int n = 0; n < Size; ++n) bytes[n] = values[n] > 0 ? places[n] : no_winner;
    return bytes;
  }

  Pack<float, Size> values;
  int places[Size] = {};
};

/// dz as images: dy where the pixel won its pool window, and 0 elsewhere. Without winners it is dy.
struct Unpooled {
  struct Fetched {
    Quad dy;
    std::uint32_t winners;  ///< a byte each
    std::uint32_t place;
  };

  explicit Unpooled(const ConvGradient& conv)
      : dy(Images::packed(conv.dy, conv.shape.pool_height.output, conv.shape.pool_width.output, conv.shape.groups,
                          conv.shape.group_filters())),
        winners(conv.shape.rectify ? conv.winners : nullptr),
        windows(conv.shape),
        aligned(dy.aligned && starts_pack<4>(winners)) {}

  __device__ Unpooled group(int n) const {
    Unpooled part = *this;
    part.dy = dy.group(n);
    return part;
  }

  __device__ Fetched fetch(const Pixel& at, int filter, bool whole) const {
    const auto [y, place_y] = windows.size_y.divide(at.y);
    const auto [x, place_x] = windows.size_x.divide(at.x);
    const unsigned offset = dy.offset({at.image, y, x}, filter);
    const int left = windows.contains(at) ? dy.channels - filter : 0;
    return {load_quad(dy.data + offset, left, whole), load_bytes(winners, offset, winners != nullptr ? left : 0, whole),
            unsigned(place_y) * windows.size_x.value() + place_x};
  }

  static __device__ Quad value(const Fetched& fetched) {
    const std::uint32_t misses = fetched.winners ^ fetched.place * 0x01010101U;
    Quad dz;
#pragma unroll
    for (int n = 0; n < 4; ++n) dz[n] = (misses & 0xFFU << 8 * n) == 0 ? fetched.dy[n] : 0;
    return dz;
  }

  Images dy;
  const std::uint8_t* winners;
  PoolWindows windows;
  bool aligned;
};

/// WindowAxis without its input, for the GPU: source = position x stride + tap x dilation - padding.
struct Slide {
  int output = 1, size = 1, stride = 1, padding = 0, dilation = 1;

  static constexpr Slide of(const WindowAxis& axis) {
    return {int(axis.output), int(axis.size), int(axis.stride), int(axis.padding), int(axis.dilation)};
  }
};

/// The shape of a matrix of patches. A row is a position of the window, and a column is a tap and a channel. Each tap's
/// channels are padded to whole quads, so that a quad is never spread over two pixels.
struct PatchLayout {
  PatchLayout() = default;
  PatchLayout(Index images, const Slide& down, const Slide& across, Index channel_count)
      : height(down),
        width(across),
        order{down.output, across.output},
        taps_across(std::max(across.size, 1)),
        channels(round_up(channel_count, 4)),
        rows(images * down.output * across.output),
        columns(down.size * across.size * channels.value()) {}

  Slide height, width;
  PixelOrder order;
  Divisor taps_across, channels;
  int rows = 0, columns = 0;
};

/// The patches of Images or of Unpooled, as an operand of block_product.
template <class Source>
struct Patches {
  using Row = Pixel;  ///< under the first tap
  struct Column {
    int y, x, channel;
  };
  using Fetched = typename Source::Fetched;

  Source source;
  PatchLayout layout;

  __device__ Patches group(int n) const { return {source.group(n), layout}; }
  constexpr bool whole() const { return source.aligned; }

  constexpr Row window_at(const Pixel& position, bool exists) const {
    return {position.image, exists ? position.y * layout.height.stride - layout.height.padding : nowhere,
            position.x * layout.width.stride - layout.width.padding};
  }
  constexpr Row row(int i) const { return window_at(layout.order[i], i < layout.rows); }
  constexpr Column column(int j) const {
    const auto [tap, channel] = layout.channels.divide(j);
    const auto [y, x] = layout.taps_across.divide(tap);
    return {j < layout.columns ? y * layout.height.dilation : nowhere, x * layout.width.dilation, channel};
  }

  __device__ Fetched fetch(const Row& first, const Column& tap, bool is_whole) const {
    return source.fetch({first.image, first.y + tap.y, first.x + tap.x}, tap.channel, is_whole);
  }
  static __device__ Quad value(const Fetched& fetched) { return Source::value(fetched); }
};

/// A row for each pixel of [images, height, width], with its channels: the patches of a 1 x 1 window.
inline PatchLayout pixel_rows(Index images, Index height, Index width, Index channels) {
  return {images, {.output = int(height)}, {.output = int(width)}, channels};
}

}  // namespace limbic::kernels::cuda
