#include <algorithm>

#include "limbic/kernels/cpu/patches.h"

// Height and width are planned apart, as bands of positions with the same taps. A region is a band of each.

namespace limbic::kernels {
namespace {

struct Tap {
  Index place;   ///< in the pool window
  Index tap;     ///< in the kernel
  Index source;  ///< from the position's own place in the source
  bool operator==(const Tap&) const = default;
};

struct Band {
  Index source, target;  ///< of the first position
  Index count;
  Index places;  ///< fewer than the pool's size in a partial window
  std::vector<Tap> taps;
};

struct AxisPlan {
  Index source_length, target_length;
  Index source_step, target_step;  ///< between a band's positions
  Index taps, places;
  std::vector<Band> bands;

  void add(Index source, Index target, Index position_places, const std::vector<Tap>& position_taps) {
    Band* last = bands.empty() ? nullptr : &bands.back();
    if (last != nullptr && target == last->target + last->count * target_step && position_places == last->places &&
        position_taps == last->taps) {
      ++last->count;
    } else {
      bands.push_back({source, target, 1, position_places, position_taps});
    }
  }
};

AxisPlan forward_axis(const WindowAxis& conv, const PoolAxis& pool) {
  AxisPlan plan{conv.input, pool.output, pool.size * conv.stride, 1, conv.size, pool.size};
  std::vector<Tap> taps;
  for (Index target = 0; target < pool.output; ++target) {
    const Index origin = target * plan.source_step;
    const Index places = std::min(pool.size, conv.output - target * pool.size);
    taps.clear();
    for (Index place = 0; place < places; ++place) {
      for (Index tap = 0; tap < conv.size; ++tap) {
        const Index source = conv.source(target * pool.size + place, tap);
        if (conv.contains(source)) taps.push_back({place, tap, source - origin});
      }
    }
    plan.add(origin, target, places, taps);
  }
  return plan;
}

/// Input position i was read by tap k of window (i + padding - k dilation) / stride, if that is whole. Which taps
/// those are repeats every `stride` positions, so a band takes every stride-th one.
AxisPlan input_gradient_axis(const WindowAxis& conv) {
  AxisPlan plan{conv.output, conv.input, 1, conv.stride, conv.size, 1};
  std::vector<Tap> taps;
  for (Index phase = 0; phase < std::min(conv.stride, conv.input); ++phase) {
    for (Index target = phase, origin = 0; target < conv.input; target += conv.stride, ++origin) {
      taps.clear();
      for (Index tap = 0; tap < conv.size; ++tap) {
        const Index reach = target + conv.padding - tap * conv.dilation;
        const Index window = reach / conv.stride;
        if (reach >= 0 && reach % conv.stride == 0 && window < conv.output) taps.push_back({0, tap, window - origin});
      }
      plan.add(origin, target, 1, taps);
    }
  }
  return plan;
}

/// The channels of a pixel on each side, by group.
struct Channels {
  Index groups;
  Index inputs, padded_inputs, outputs;

  Index source_pixel() const { return groups * padded_inputs; }
  Index target_pixel() const { return groups * outputs; }
};

Region cross(const Band& rows, const Band& columns, const AxisPlan& width, const Channels& channels) {
  const auto source_at = [&](Index y, Index x) { return (y * width.source_length + x) * channels.source_pixel(); };
  Region region{rows.count, columns.count, source_at(rows.source, columns.source),
                (rows.target * width.target_length + columns.target) * channels.target_pixel()};
  for (Index y = 0; y < rows.places; ++y) {
    for (Index x = 0; x < columns.places; ++x) region.patches.push_back({static_cast<int>(y * width.places + x)});
  }
  for (const Tap& y : rows.taps) {
    for (const Tap& x : columns.taps) {
      std::vector<Run>& runs = region.patches[y.place * columns.places + x.place].runs;
      const Run next{source_at(y.source, x.source), (y.tap * width.taps + x.tap) * channels.inputs, channels.inputs};
      if (!runs.empty() && next.source == runs.back().source + runs.back().length &&
          next.weight_row == runs.back().weight_row + runs.back().length) {
        runs.back().length += next.length;
      } else {
        runs.push_back(next);
      }
    }
  }
  return region;
}

PatchPlan cross(const AxisPlan& height, const AxisPlan& width, const Channels& channels) {
  const Index source_row = width.source_length * channels.source_pixel();
  const Index target_row = width.target_length * channels.target_pixel();
  PatchPlan plan{
      .source = {height.source_length * source_row, height.source_step * source_row,
                 width.source_step * channels.source_pixel(), channels.padded_inputs},
      .target = {height.target_length * target_row, height.target_step * target_row,
                 width.target_step * channels.target_pixel(), channels.outputs},
      .groups = channels.groups,
      .outputs = channels.outputs,
      .weight_rows = height.taps * width.taps * channels.inputs,
  };
  for (const Band& rows : height.bands) {
    for (const Band& columns : width.bands) plan.regions.push_back(cross(rows, columns, width, channels));
  }
  return plan;
}

}  // namespace

PatchPlan plan_forward(const ConvShape& shape) {
  return cross(forward_axis(shape.height, shape.pool_height), forward_axis(shape.width, shape.pool_width),
               {shape.groups, shape.group_channels(), shape.group_channels(), shape.group_filters()});
}

PatchPlan plan_input_gradient(const ConvShape& shape, Index dz_group, Index dz_row, Index dz_image) {
  AxisPlan height = input_gradient_axis(shape.height);
  AxisPlan width = input_gradient_axis(shape.width);
  height.source_length = dz_image / dz_row;
  width.source_length = dz_row / (shape.groups * dz_group);
  return cross(height, width, {shape.groups, shape.group_filters(), dz_group, shape.group_channels()});
}

Index images_per_chunk(Index values_per_image) {
  constexpr Index cached_values = 80'000;
  constexpr Index tile_rows = 6;  // with a multiple of this, every region is whole tiles
  const Index images = std::max<Index>(cached_values / values_per_image, 1);
  return images < tile_rows ? images : images - images % tile_rows;
}

}  // namespace limbic::kernels
