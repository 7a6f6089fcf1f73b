#include "limbic/kernels/conv.h"

#include <algorithm>
#include <vector>

#include "limbic/kernels/reference/lanes.h"

namespace limbic::kernels {
namespace {

/// An element of y, or of z, the result before pooling.
struct Position {
  Index image, row, column, filter;
};

/// Calls visit(index in y, position) for each element of y.
template <class Visit>
void for_each_output(const ConvShape& shape, const Visit& visit) {
  Index index = 0;
  for (Index image = 0; image < shape.batch; ++image) {
    for (Index row = 0; row < shape.pool_height.output; ++row) {
      for (Index column = 0; column < shape.pool_width.output; ++column) {
        for (Index filter = 0; filter < shape.filters; ++filter) visit(index++, Position{image, row, column, filter});
      }
    }
  }
}

/// Calls visit(index in x, index in weights) for each product in the sum for one element of z.
template <class Visit>
void for_each_product(const ConvShape& shape, const Position& z, const Visit& visit) {
  const Index first_channel = z.filter / shape.group_filters() * shape.group_channels();
  for_each_tap(shape.height, shape.width, z.row, z.column, [&](Index tap, Index pixel) {
    for (Index c = 0; c < shape.group_channels(); ++c) {
      visit(z.image * shape.input_size() + pixel * shape.channels + first_channel + c,
            (tap * shape.group_channels() + c) * shape.filters + z.filter);
    }
  });
}

/// The element of z at one place of the pool window under an element of y.
Position in_pool_window(const ConvShape& shape, const Position& y, Index place) {
  return {y.image, y.row * shape.pool_height.size + place / shape.pool_width.size,
          y.column * shape.pool_width.size + place % shape.pool_width.size, y.filter};
}

}  // namespace

void run(OnReference, const Conv& conv) {
  const ConvShape& shape = conv.shape;
  for_each_output(shape, [&](Index index, const Position& y) {
    double largest = 0;
    Index winner = 0;
    for (Index place = 0; place < shape.pool_height.size * shape.pool_width.size; ++place) {
      const Position z = in_pool_window(shape, y, place);
      if (z.row >= shape.height.output || z.column >= shape.width.output) continue;  // a partial window
      double sum = conv.bias != nullptr ? conv.bias[z.filter] : 0;
      for_each_product(shape, z, [&](Index x, Index w) { sum += double{conv.x[x]} * conv.weights[w]; });
      if (sum > largest && place > 0) winner = place;
      largest = place == 0 ? sum : reference::maximum(largest, sum);
    }
    conv.y[index] = shape.rectify ? reference::relu(largest) : largest;
    if (conv.winners != nullptr) conv.winners[index] = largest > 0 ? winner : no_winner;
  });
}

/// Each product x w in an element of z gives dz w to dx, and dz x to dweights.
void run(OnReference, const ConvGradient& conv) {
  const ConvShape& shape = conv.shape;
  std::vector<double> dx(shape.batch * shape.input_size());
  std::vector<double> dweights(shape.patch_size() * shape.filters);
  std::vector<double> dbias(shape.filters);
  for_each_output(shape, [&](Index index, const Position& y) {
    const Index winner = shape.rectify ? conv.winners[index] : 0;
    if (winner == no_winner) return;
    const double dz = conv.dy[index];
    dbias[y.filter] += dz;
    for_each_product(shape, in_pool_window(shape, y, winner), [&](Index x, Index w) {
      dx[x] += dz * conv.weights[w];
      dweights[w] += dz * conv.x[x];
    });
  });
  if (conv.dx != nullptr) std::ranges::copy(dx, conv.dx);
  if (conv.dweights != nullptr) std::ranges::copy(dweights, conv.dweights);
  if (conv.dbias != nullptr) std::ranges::copy(dbias, conv.dbias);
}

}  // namespace limbic::kernels
