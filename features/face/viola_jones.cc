#include "limbic/features/face/viola_jones.h"

#include <cmath>
#include <numeric>

#include "limbic/features/image_ops.h"
#include "limbic/kernels/parallel.h"

namespace limbic {
namespace {

constexpr Index tile_rows = 128;           // a tile's two integral images then fit the level 2 cache
constexpr Index pixels_per_thread = 8000;  // below this, waking a thread costs more than it saves
constexpr double edge_tolerance = 0.2;     // of the smaller window's side
constexpr double windows_of_sure_face = 10;

/// A piece of one level of the pyramid, in that level's pixels. One of them covers `scale` pixels of the image.
struct Tile {
  double scale;
  Index step;
  Index x;
  Index y;
  Index width;
  Index height;
};

/// Tiles that hold each window of the search once. Every level's grid starts at the image's corner, not the region's.
std::vector<Tile> plan_tiles(const Image& image, const FaceSearch& search, Index window, double scale_step) {
  const Box region = intersection(search.region.value_or(bounds(image)), bounds(image));
  const double max_size = std::min({search.max_size, region.width, region.height});
  std::vector<Tile> tiles;
  for (int level = 0; window * std::pow(scale_step, level) <= max_size; ++level) {
    const double scale = std::pow(scale_step, level);
    if (window * scale < search.min_size) continue;
    const Index step = scale < 2 ? 2 : 1;  // windows less than two image pixels apart say much the same
    const Index left = round_up(static_cast<Index>(std::ceil(region.x / scale)), step);
    const Index top = round_up(static_cast<Index>(std::ceil(region.y / scale)), step);
    const auto right = static_cast<Index>(region.right() / scale);
    const auto bottom = static_cast<Index>(region.bottom() / scale);
    for (Index y = top; y + window <= bottom; y += tile_rows) {
      for (Index x = left; x + window <= right; x += CascadeScanner::tile_span) {
        tiles.push_back({scale, step, x, y, std::min(right - x, CascadeScanner::tile_span + window - step),
                         std::min(bottom - y, tile_rows + window - step)});
      }
    }
  }
  return tiles;
}

bool edges_agree(const Box& a, const Box& b) {
  return std::max({std::abs(a.x - b.x), std::abs(a.y - b.y), std::abs(a.right() - b.right()),
                   std::abs(a.bottom() - b.bottom())}) <= edge_tolerance * std::min(a.width, b.width);
}

/// For each window, the number of one member of its connected group (union-find). The windows are sorted by x.
std::vector<Index> group_leaders(const std::vector<Box>& windows) {
  const Index count = std::ssize(windows);
  std::vector<Index> leader(count);
  std::iota(leader.begin(), leader.end(), 0);
  const auto find = [&](Index i) {
    while (leader[i] != i) i = leader[i] = leader[leader[i]];
    return i;
  };
  for (Index i = 0; i < count; ++i) {
    for (Index j = i + 1; j < count && windows[j].x - windows[i].x <= edge_tolerance * windows[i].width; ++j) {
      if (edges_agree(windows[i], windows[j])) leader[find(j)] = find(i);
    }
  }
  for (Index i = 0; i < count; ++i) leader[i] = find(i);
  return leader;
}

}  // namespace

std::vector<Face> merge_windows(std::vector<Box> windows, Index min_windows) {
  std::ranges::sort(windows, {}, &Box::x);
  const std::vector<Index> leaders = group_leaders(windows);
  std::vector<Box> means(windows.size());
  std::vector<Index> counts(windows.size());
  for (Index i = 0; i < std::ssize(windows); ++i) {
    const Index group = leaders[i];
    means[group] = blend(means[group], windows[i], 1.0 / ++counts[group]);
  }

  std::vector<Face> groups;
  for (Index i = 0; i < std::ssize(windows); ++i) {
    if (leaders[i] != i || counts[i] < min_windows) continue;
    groups.push_back({means[i], counts[i] / (counts[i] + windows_of_sure_face)});
  }
  std::ranges::sort(groups, std::greater(), &Face::score);
  std::vector<Face> faces;
  for (const Face& group : groups) {
    const auto is_nested = [&](const Face& stronger) { return containment(group.box, stronger.box) > 0.7; };
    if (std::ranges::none_of(faces, is_nested)) faces.push_back(group);
  }
  std::ranges::sort(faces, std::greater(), [](const Face& face) { return face.box.width; });
  return faces;
}

ViolaJones::ViolaJones(const Cascade& cascade, ViolaJonesOptions options)
    : options_(options), every_pixel_(cascade, 1), every_other_pixel_(cascade, 2) {
  if (!(options.scale_step >= 1.01)) {
    throw UsageError("viola-jones: scale_step is {} but must be at least 1.01", options.scale_step);
  }
}

std::vector<Box> ViolaJones::passing_windows(const Image& image, const FaceSearch& search) const {
  if (image.channels != 1) throw Error("viola-jones: the image has {} channels but must be grey", image.channels);
  const Index window = every_pixel_.size;
  const std::vector<Tile> tiles = plan_tiles(image, search, window, options_.scale_step);

  std::vector<std::vector<Box>> found(tiles.size());
  const auto scan = [&](Index i) {
    const auto [scale, step, x, y, width, height] = tiles[i];
    const Image tile = resample(image, {x * scale, y * scale, width * scale, height * scale}, width, height);
    for (const auto& corner : (step == 1 ? every_pixel_ : every_other_pixel_).scan(tile)) {
      found[i].push_back({(x + corner.x) * scale, (y + corner.y) * scale, window * scale, window * scale});
    }
  };
  Index pixels = 0;
  for (const Tile& tile : tiles) pixels += tile.width * tile.height;
  if (pixels >= 2 * pixels_per_thread) {
    parallel_jobs(std::ssize(tiles), scan);
  } else {
    for (Index i = 0; i < std::ssize(tiles); ++i) scan(i);
  }

  std::vector<Box> windows;
  for (const std::vector<Box>& boxes : found) windows.insert(windows.end(), boxes.begin(), boxes.end());
  return windows;
}

std::vector<Face> ViolaJones::detect(const Image& image, const FaceSearch& search) const {
  return merge_windows(passing_windows(image, search), options_.min_windows);
}

}  // namespace limbic
