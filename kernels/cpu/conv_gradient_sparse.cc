#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "limbic/kernels/cpu/conv_gradient.h"
#include "limbic/kernels/cpu/scratch.h"
#include "limbic/kernels/gemm.h"
#include "limbic/kernels/parallel.h"

// A winner with gradient g, of filter f, at patch p gives  dweights[f] += g x[p]  and  dx[p] += g weights[f].
// So a filter's weight gradient is a short sum over its winners, and a patch's input gradient one over the filters that
// won there. Vectors run along the channels, one vector of them at a time, so that the terms stay in the L1 cache.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "limbic/kernels/cpu/conv_gradient_sparse.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace limbic::kernels::HWY_NAMESPACE {
namespace {
#include "limbic/kernels/cpu/lanes-inl.h"
#include "limbic/kernels/cpu/tile-inl.h"
#include "limbic/kernels/cpu/winners-inl.h"

constexpr int taps_in_registers = 9;

/// gradient x the values at an offset: a patch, or a filter's weights.
struct Term {
  std::int32_t offset;
  float gradient;
};

/// The terms that are to be added to the values at an offset.
struct Sum {
  Index offset;
  Term* begin;
  Term* end;
};

/// Images are held with their padding, as one plane for each vector of channels: [planes, images, height, width,
/// lanes]. Weights and their sums are [planes, filters, taps, lanes].
struct Layout {
  explicit Layout(const ConvShape& conv)
      : shape(conv),
        planes(ceil_div(conv.channels, lane_count)),
        taps(conv.height.size * conv.width.size),
        places(conv.pool_height.size * conv.pool_width.size),
        windows(conv.pool_height.output * conv.pool_width.output),
        row(with_padding_stored(conv).width.input * lane_count),
        image(with_padding_stored(conv).height.input * row),
        window_row(conv.pool_height.size * conv.height.stride * row),
        window_column(conv.pool_width.size * conv.width.stride * lane_count) {
    constexpr Index cached_values = 5 * 1024;
    cached_windows = std::max<Index>(cached_values / (window_row / row * window_column), 8);
    images = std::max<Index>(cached_windows / windows, 1);
  }

  Index plane_size() const { return images * image; }
  Index weights_size() const { return planes * shape.filters * taps * lane_count; }
  Index weight(Index tap, Index channel, Index filter) const {
    return ((channel / lane_count * shape.filters + filter) * taps + tap) * lane_count + channel % lane_count;
  }

  /// Calls visit(offset in x, offset in the planes, channels) for each vector of `count` images.
  template <class Visit>
  HWY_INLINE void for_each_input_vector(Index count, const Visit& visit) const {
    const Index channels = shape.channels, height = shape.height.input, width = shape.width.input, plane = plane_size();
    for (Index line = 0; line < count * height; ++line) {
      const Index first =
          line / height * image + (line % height + shape.height.padding) * row + shape.width.padding * lane_count;
      for_each_vector(channels, [&](Index c, Index n) LIMBIC_INLINE_LAMBDA {
        for (Index x = 0; x < width; ++x)
          visit((line * width + x) * channels + c, c / lane_count * plane + first + x * lane_count, n);
      });
    }
  }

  ConvShape shape;
  Index planes, taps, places, windows;
  Index row, image, window_row, window_column;  ///< distances in a plane
  Index cached_windows;                         ///< whose pixels fit in the L1 cache
  Index images;                                 ///< that are held at a time
};

/// to[sum.offset + to_taps[t]] += the sum over its terms of gradient x from[term.offset + from_taps[t]]
template <int Taps>
HWY_NOINLINE void add_sums(std::span<const Sum> sums, const float* from, const Index* from_taps, float* to,
                           const Index* to_taps, Prefetcher& prefetcher) {
  std::array<const float*, Taps> under_tap;
  for (int tap = 0; tap < Taps; ++tap) under_tap[tap] = from + from_taps[tap];
  for (const Sum& sum : sums) {
    prefetcher.step();
    if (sum.begin == sum.end) continue;
    Tile<Taps, 1> tile;
    tile.for_each([](Lanes& total, int, Index) LIMBIC_INLINE_LAMBDA { total = splat(0); });
    for (const Term& term : std::span(sum.begin, sum.end)) {
      tile.for_each([&](Lanes& total, int tap, Index) LIMBIC_INLINE_LAMBDA {
        total = hn::MulAdd(splat(term.gradient), load(under_tap[tap] + term.offset), total);
      });
    }
    float* const first = to + sum.offset;
    tile.for_each([&](Lanes& total, int tap, Index) LIMBIC_INLINE_LAMBDA {
      float* const at = first + to_taps[tap];
      store(load(at) + total, at);
    });
  }
}

/// Consecutive pool windows.
struct Windows {
  Index count;
  const Index* offsets;        ///< [count], in a plane
  const std::uint8_t* places;  ///< [count, filters]
  const float* dy;             ///< [count, filters]
};

/// One thread's share of the batch.
class Part {
 public:
  /// `sums` has room for the weights' gradient and then the bias's.
  Part(const ConvGradient& conv, const Layout& layout, const float* weights, float* sums)
      : conv_(conv), layout_(layout), weights_(weights), sums_(sums) {
    const ConvShape& shape = conv.shape;
    std::fill_n(sums_, layout.weights_size() + shape.filters, 0.0F);
    std::fill_n(x_.data(), layout.planes * layout.plane_size(), 0.0F);
    for (Index tap = 0; tap < layout.taps; ++tap) {
      weight_taps_[tap] = tap * lane_count;
      patch_taps_[tap] = tap / shape.width.size * shape.height.dilation * layout.row +
                         tap % shape.width.size * shape.width.dilation * lane_count;
    }
    for (Index place = 0; place < layout.places; ++place) {
      place_offsets_[place] = place / shape.pool_width.size * shape.height.stride * layout.row +
                              place % shape.pool_width.size * shape.width.stride * lane_count;
    }
    for (Index window = 0; window < layout.images * layout.windows; ++window) {
      window_offsets_[window] = window / layout.windows * layout.image +
                                window % layout.windows / shape.pool_width.output * layout.window_row +
                                window % shape.pool_width.output * layout.window_column;
    }
  }

  void add_images(Index first, Index images, Prefetcher prefetcher) {
    const Index input = first * conv_.shape.input_size();
    if (conv_.dweights != nullptr) {
      layout_.for_each_input_vector(images, [from = conv_.x + input, to = x_.data()](Index at, Index held, Index n)
                                                LIMBIC_INLINE_LAMBDA { store(load(from + at, n), to + held); });
    }
    if (conv_.dx != nullptr) std::fill_n(dx_.data(), layout_.planes * layout_.plane_size(), 0.0F);
    const Index windows = images * layout_.windows;
    const Index step = ceil_div(windows, ceil_div(windows, layout_.cached_windows));
    prefetcher.spread_over(ceil_div(windows, step) * layout_.planes * conv_.shape.filters * 3 / 2);
    for (Index window = 0; window < windows; window += step) {
      const Index at = (first * layout_.windows + window) * conv_.shape.filters;
      const Windows some{std::min(step, windows - window), &window_offsets_[window], conv_.winners + at, conv_.dy + at};
      add_to_bias(some);
      if (conv_.dweights != nullptr) list_by_filter(some);
      if (conv_.dx != nullptr) list_by_patch(some);
      for (Index plane = 0; plane < layout_.planes; ++plane) add_plane(plane, prefetcher);
    }
    if (conv_.dx != nullptr) {
      layout_.for_each_input_vector(images, [from = dx_.data(), to = conv_.dx + input](Index at, Index held, Index n)
                                                LIMBIC_INLINE_LAMBDA { store(load(from + held), to + at, n); });
    }
  }

 private:
  /// Lists the winners of some windows: for each filter, the patches where it won.
  HWY_NOINLINE void list_by_filter(const Windows windows) {
    const Index filters = conv_.shape.filters;
    Term* next = filter_terms_.data();
    for (Index filter = 0; filter < filters; ++filter) {
      Term* const begin = next;
      for (Index window = 0, at = filter; window < windows.count; ++window, at += filters) {
        const std::uint8_t place = windows.places[at];
        *next = {static_cast<std::int32_t>(windows.offsets[window] + place_offsets_[place]), windows.dy[at]};
        next += place != no_winner ? 1 : 0;  // a branch would be unpredictable
      }
      by_filter_[filter] = {layout_.weight(0, 0, filter), begin, next};
    }
  }

  /// The same winners: for each patch, the filters that won there.
  HWY_NOINLINE void list_by_patch(const Windows windows) {
    const Index filters = conv_.shape.filters;
    const Index filter_step = layout_.weight(0, 0, 1);
    patches_ = windows.count * layout_.places;
    std::array<Term*, no_winner + 1> next;
    for (Index window = 0; window < windows.count; ++window) {
      const auto list = [&](Index patch) { return patch_terms_.data() + patch * (filters + 1); };
      const Index first = window * layout_.places;
      for (Index place = 0; place < layout_.places; ++place) next[place] = list(first + place);
      next[no_winner] = list(patches_);  // never read
      for (Index filter = 0, at = window * filters; filter < filters; ++filter, ++at) {
        *next[windows.places[at]]++ = {static_cast<std::int32_t>(filter * filter_step), windows.dy[at]};
      }
      for (Index place = 0; place < layout_.places; ++place) {
        by_patch_[first + place] = {windows.offsets[window] + place_offsets_[place], list(first + place), next[place]};
      }
    }
  }

  void add_to_bias(const Windows windows) {
    const Index filters = conv_.shape.filters;
    float* dbias = sums_ + layout_.weights_size();
    for_each_vector(filters, [&](Index filter, Index n) LIMBIC_INLINE_LAMBDA {
      Lanes sum = splat(0);
      for (Index at = filter; at < windows.count * filters; at += filters) {
        sum += of_winners(load(windows.dy + at, n), load_places(windows.places + at, n));
      }
      store(load(dbias + filter, n) + sum, dbias + filter, n);
    });
  }

  void add_plane(Index plane, Prefetcher& prefetcher) {
    const Index pixels = plane * layout_.plane_size();
    const Index weights = layout_.weight(0, plane * lane_count, 0);
    for (Index tap = 0; tap < layout_.taps; tap += taps_in_registers) {
      with_constant<taps_in_registers>(layout_.taps - tap, [&]<int Taps>() HWY_ATTR {
        if (conv_.dweights != nullptr) {
          add_sums<Taps>({by_filter_.data(), by_filter_.data() + conv_.shape.filters}, x_.data() + pixels,
                         &patch_taps_[tap], sums_ + weights, &weight_taps_[tap], prefetcher);
        }
        add_sums<Taps>({by_patch_.data(), by_patch_.data() + patches_}, weights_ + weights, &weight_taps_[tap],
                       dx_.data() + pixels, &patch_taps_[tap], prefetcher);
      });
    }
  }

  const ConvGradient& conv_;
  const Layout& layout_;
  const float* weights_;
  float* sums_;
  Scratch<> x_{layout_.planes * layout_.plane_size()};
  Scratch<> dx_{layout_.planes * layout_.plane_size()};
  Scratch<Term> filter_terms_{layout_.cached_windows * conv_.shape.filters};
  Scratch<Term> patch_terms_{(layout_.cached_windows * layout_.places + 1) * (conv_.shape.filters + 1)};
  Scratch<Sum> by_filter_{conv_.shape.filters};
  Scratch<Sum> by_patch_{layout_.cached_windows * layout_.places};
  Index patches_ = 0;
  Scratch<Index> patch_taps_{layout_.taps};
  Scratch<Index> weight_taps_{layout_.taps};
  Scratch<Index> window_offsets_{layout_.images * layout_.windows};
  std::array<Index, no_winner + 1> place_offsets_{};
};

void convolve_backward(const SparseConvGradient& conv) {
  const ConvShape& shape = conv.shape;
  const Layout layout(shape);
  // Calls visit(offset as given, offset as held, channels) for the weights of each tap and plane.
  const auto for_each_weight_block = [&](const auto& visit) {
    parallel_for(layout.taps * layout.planes, grain_for(shape.filters * lane_count), [&](Index begin, Index end) {
      for (Index block = begin; block < end; ++block) {
        const Index tap = block / layout.planes;
        const Index channel = block % layout.planes * lane_count;
        visit((tap * shape.channels + channel) * shape.filters, layout.weight(tap, channel, 0),
              std::min(lane_count, shape.channels - channel));
      }
    });
  };
  const Index filter_step = layout.taps * lane_count;
  const Scratch weights(layout.weights_size());
  for_each_weight_block([&](Index given, Index held, Index channels) {
    pack(Matrix{conv.weights + given, shape.filters}.transposed(), shape.filters, channels, weights.data() + held,
         filter_step);
  });

  const Index parts = gradient_parts(shape);
  const Index part_size = round_up(layout.weights_size() + shape.filters, 16);
  const Scratch sums(parts * part_size);
  parallel_parts(parts, [&](Index n) {
    Part part(conv, layout, weights.data(), sums.data() + n * part_size);
    const Index end = shape.batch * (n + 1) / parts;
    for (Index first = shape.batch * n / parts; first < end; first += layout.images) {
      part.add_images(first, std::min(layout.images, end - first), next_chunk(conv, first, layout.images, end));
    }
  });

  const auto total = [&](Index at) {
    float sum = 0;
    for (Index n = 0; n < parts; ++n) sum += sums[n * part_size + at];
    return sum;
  };
  for (Index filter = 0; conv.dbias != nullptr && filter < shape.filters; ++filter) {
    conv.dbias[filter] = total(layout.weights_size() + filter);
  }
  if (conv.dweights == nullptr) return;
  for_each_weight_block([&](Index given, Index held, Index channels) {
    for (Index filter = 0; filter < shape.filters; ++filter) {
      for (Index c = 0; c < channels; ++c)
        conv.dweights[given + c * shape.filters + filter] = total(held + filter * filter_step + c);
    }
  });
}

}  // namespace
}  // namespace limbic::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace limbic::kernels {

HWY_EXPORT(convolve_backward);
void run(OnCpu, const SparseConvGradient& conv) { HWY_DYNAMIC_DISPATCH(convolve_backward)(conv); }

}  // namespace limbic::kernels
#endif
