// Convolution as it is usually built on a matrix library: each window's patch is copied into a row of a matrix.

#include <algorithm>
#include <mutex>
#include <vector>

#include "bench/kernels/peers.h"
#include "limbic/kernels/parallel.h"

namespace limbic::bench {
namespace {

using kernels::ConvShape;
using kernels::Matrix;

/// One thread's room for a few images at a time.
struct Block {
  explicit Block(const ConvShape& shape) : s(shape) {}

  /// Calls visit(place in patches, place in x) for each run of one group's channels.
  template <class Visit>
  void for_each_run(Index group, const Visit& visit) const {
    for (Index row = 0; row < rows(); ++row) {
      const Index start = (first + row / positions) * s.input_size() + group * s.group_channels();
      for_each_tap(s.height, s.width, row % positions / s.width.output, row % s.width.output,
                   [&](Index tap, Index pixel) {
                     visit(row * s.patch_size() + tap * s.group_channels(), start + pixel * s.channels);
                   });
    }
  }

  /// Calls visit(place in z, place in y, place in its pool window) for each position that a pool window covers.
  template <class Visit>
  void for_each_position(const Visit& visit) const {
    const auto [height, width] = std::pair(s.pool_height, s.pool_width);
    for (Index n = 0; n < images; ++n) {
      for (Index p = 0; p < s.height.output; ++p) {
        for (Index q = 0; q < s.width.output; ++q) {
          visit(n * positions + p * s.width.output + q,
                (first + n) * s.output_size() + (p / height.size * width.output + q / width.size) * s.filters,
                p % height.size * width.size + q % width.size);
        }
      }
    }
  }

  /// The padding keeps its zeros, since it lies at the same places in each block.
  Matrix gather(const float* x, Index group) {
    for_each_run(group, [&](Index to, Index from) { std::copy_n(x + from, s.group_channels(), &patches[to]); });
    return {patches.data(), s.patch_size()};
  }

  Index rows() const { return images * positions; }
  /// The unpooled map or its gradient, [rows, group_filters].
  Matrix map() const { return {z.data(), s.group_filters()}; }

  ConvShape s;
  Index positions = s.height.output * s.width.output;
  Index capacity = ceil_div(512, positions);
  Index first = 0, images = 0;
  std::vector<float> patches = std::vector<float>(capacity * positions * s.patch_size());
  std::vector<float> z = std::vector<float>(capacity * positions * s.group_filters());
};

template <class Body>
void for_each_block(const ConvShape& shape, Index begin, Index end, const Body& body) {
  Block block(shape);
  for (block.first = begin; block.first < end; block.first += block.images) {
    block.images = std::min(block.capacity, end - block.first);
    for (Index group = 0; group < shape.groups; ++group) body(block, group);
  }
}

void convolve(const kernels::Conv& conv, Block& block, Index group) {
  const ConvShape& s = conv.shape;
  const Index filters = s.group_filters();
  const Index offset = group * filters;
  eigen_multiply({block.rows(),
                  filters,
                  s.patch_size(),
                  block.gather(conv.x, group),
                  {conv.weights + offset, s.filters},
                  block.z.data()});
  block.for_each_position([&](Index row, Index pooled, Index place) {
    const float* __restrict z = &block.z[row * filters];
    const float* __restrict bias = conv.bias + offset;
    float* __restrict y = conv.y + pooled + offset;
    if (!s.rectify) {
      for (Index f = 0; f < filters; ++f) y[f] = z[f] + bias[f];
      return;
    }
    std::uint8_t* __restrict winners = conv.winners + pooled + offset;
    if (place == 0) {
      std::fill_n(y, filters, 0.0F);
      std::fill_n(winners, filters, kernels::no_winner);
    }
    for (Index f = 0, count = filters; f < count; ++f) {
      winners[f] = z[f] + bias[f] > y[f] ? static_cast<std::uint8_t>(place) : winners[f];
      y[f] = std::max(y[f], z[f] + bias[f]);
    }
  });
}

/// Leaves the unpooled map's gradient in the block.
void unpool(const kernels::ConvGradient& conv, Block& block, Index group) {
  const Index filters = conv.shape.group_filters();
  block.for_each_position([&](Index row, Index pooled, Index place) {
    float* __restrict dz = &block.z[row * filters];
    std::copy_n(conv.dy + pooled + group * filters, filters, dz);
    if (!conv.shape.rectify) return;
    const std::uint8_t* __restrict winners = conv.winners + pooled + group * filters;
    for (Index f = 0; f < filters; ++f) dz[f] = winners[f] == static_cast<std::uint8_t>(place) ? dz[f] : 0;
  });
}

void input_gradient(const kernels::ConvGradient& conv, Index begin, Index end) {
  const ConvShape& s = conv.shape;
  std::fill(conv.dx + begin * s.input_size(), conv.dx + end * s.input_size(), 0.0F);
  for_each_block(s, begin, end, [&](Block& block, Index group) {
    unpool(conv, block, group);
    const Matrix weights{conv.weights + group * s.group_filters(), s.filters};
    eigen_multiply(
        {block.rows(), s.patch_size(), s.group_filters(), block.map(), weights.transposed(), block.patches.data()});
    block.for_each_run(group, [&, channels = s.group_channels()](Index from, Index to) {
      for (Index c = 0; c < channels; ++c) conv.dx[to + c] += block.patches[from + c];
    });
  });
}

/// [patch_size + 1, filters]: the weights' gradient from these images, and then the bias's.
std::vector<float> weight_gradient(const kernels::ConvGradient& conv, Index begin, Index end) {
  const ConvShape& s = conv.shape;
  const Index filters = s.group_filters();
  std::vector<float> sums((s.patch_size() + 1) * s.filters);
  std::vector<float> term(s.patch_size() * filters);
  for_each_block(s, begin, end, [&](Block& block, Index group) {
    const auto add_to_row = [&](Index row, const float* values) {
      for (Index f = 0; f < filters; ++f) sums[row * s.filters + group * filters + f] += values[f];
    };
    unpool(conv, block, group);
    eigen_multiply(
        {s.patch_size(), filters, block.rows(), block.gather(conv.x, group).transposed(), block.map(), term.data()});
    for (Index row = 0; row < s.patch_size(); ++row) add_to_row(row, &term[row * filters]);
    for (Index row = 0; row < block.rows(); ++row) add_to_row(s.patch_size(), &block.z[row * filters]);
  });
  return sums;
}

void weight_gradient(const kernels::ConvGradient& conv) {
  const Index count = conv.shape.patch_size() * conv.shape.filters;
  std::fill_n(conv.dweights, count, 0.0F);
  std::fill_n(conv.dbias, conv.shape.filters, 0.0F);
  std::mutex mutex;
  parallel_for(conv.shape.batch, 1, [&](Index begin, Index end) {
    const std::vector<float> sums = weight_gradient(conv, begin, end);
    const std::scoped_lock lock(mutex);
    for (Index i = 0; i < count; ++i) conv.dweights[i] += sums[i];
    for (Index f = 0; f < conv.shape.filters; ++f) conv.dbias[f] += sums[count + f];
  });
}

}  // namespace

PeerRun with_eigen(const kernels::Conv& conv) {
  return {[conv] {
    parallel_for(conv.shape.batch, 1, [&](Index begin, Index end) {
      for_each_block(conv.shape, begin, end, [&](Block& block, Index group) { convolve(conv, block, group); });
    });
  }};
}

PeerRun with_eigen(const kernels::ConvGradient& conv) {
  return {[conv] {
    if (conv.dx == nullptr) return weight_gradient(conv);
    parallel_for(conv.shape.batch, 1, [&](Index begin, Index end) { input_gradient(conv, begin, end); });
  }};
}

}  // namespace limbic::bench
