#include "limbic/tensor/ops/conv.h"

#include <algorithm>

#include "limbic/kernels/conv.h"
#include "limbic/kernels/error.h"
#include "limbic/tensor/autograd.h"
#include "limbic/tensor/operands.h"

namespace limbic {
namespace {

kernels::WindowAxis conv_axis(Index input, Index size, Index stride, Index dilation, Padding::Rule rule, Index given) {
  const Index reach = (size - 1) * dilation;
  Index both_sides = rule == Padding::full ? 2 * reach : 2 * given;
  if (rule == Padding::same)
    both_sides = std::max<Index>((ceil_div(input, stride) - 1) * stride + reach + 1 - input, 0);
  const Index room = input + both_sides - reach - 1;
  return {input, room < 0 ? 0 : room / stride + 1, size, stride, both_sides / 2, dilation};
}

kernels::ConvShape conv_shape(const Images& input, int dimensions, const Shape& weights, const ConvOptions& options) {
  if (weights.rank() != dimensions + 2 || weights.count() == 0) {
    input.fail(fmt::format("the weights are {}, not ({}, channels, filters)", weights,
                           dimensions == 1 ? "kernel" : "kernel height, kernel width"));
  }
  const Index groups = options.groups;
  if (groups < 1 || weights[-1] % groups != 0) {
    input.fail(fmt::format("the {} filters do not make {} groups", weights[-1], groups));
  }
  const Index channels = weights[-2] * groups;
  if (input.channels() != channels) {
    input.fail(fmt::format("the weights expect {} channel{}", channels, channels == 1 ? "" : "s"));
  }
  const Extent stride = input.option("the stride", options.stride, 1, 1);
  const Extent dilation = input.option("the dilation", options.dilation, 1, 1);
  const Extent padding = input.option("the padding", options.padding.amount, 0, 0);
  const Padding::Rule rule = options.padding.rule;
  const auto height =
      conv_axis(input.height(), dimensions == 2 ? weights[0] : 1, stride.height, dilation.height, rule, padding.height);
  const auto width = conv_axis(input.width(), weights[-3], stride.width, dilation.width, rule, padding.width);
  if (height.output == 0 || width.output == 0) input.fail(fmt::format("the weights {} reach further", weights));
  return {input.batch(), channels, weights[-1], groups, height, width, false, {1, height.output}, {1, width.output}};
}

/// With `pool`, ReLU and that pool follow. The gradient then needs only each window's winner, a byte, and not y.
Tensor convolve(int dimensions, const Tensor& x_view, const Tensor& weights_view, const Tensor& bias_view,
                const ConvOptions& options, const PoolOptions* pool) {
  const char* op = dimensions == 1 ? "conv1d" : "conv2d";
  const Device device = check_floats(op, {x_view, weights_view}, {bias_view});
  const Images input(op, dimensions, x_view);
  kernels::ConvShape shape = conv_shape(input, dimensions, weights_view.shape(), options);
  check_shape(op, "the bias", bias_view, {shape.filters});
  if (pool != nullptr) {
    const auto [height, width] = pool_windows(input, {shape.height.output, shape.width.output}, *pool);
    shape.rectify = true;
    shape.pool_height = {height.size, height.output};
    shape.pool_width = {width.size, width.output};
  }

  const Tensor x = contiguous(x_view);
  const Tensor weights = contiguous(weights_view);
  const Tensor bias = contiguous(bias_view);
  const Tensor y = empty_beside(x, input.result(shape.pool_height.output, shape.pool_width.output, shape.filters));
  const bool keep_winners = shape.rectify && needs_gradient({x, weights, bias});
  const Tensor winners = keep_winners ? Tensor::empty(y.shape(), DType::uint8, device) : Tensor();
  launch(device, kernels::Conv{shape, x.data(), weights.data(), bias.data(), y.data(), winners.data<std::uint8_t>()});

  return record(y, {x, weights, bias}, [shape, x, weights, bias, winners](const Tensor& dy) {
    Gradients d{gradient_buffer(x), gradient_buffer(weights), gradient_buffer(bias)};
    launch(dy.device(), kernels::ConvGradient{shape, x.data(), weights.data(), winners.data<std::uint8_t>(),
                                              contiguous(dy).data(), d[0].data(), d[1].data(), d[2].data()});
    return d;
  });
}

}  // namespace

Tensor conv1d(const Tensor& x, const Tensor& weights, const Tensor& bias, const ConvOptions& options) {
  return convolve(1, x, weights, bias, options, nullptr);
}

Tensor conv2d(const Tensor& x, const Tensor& weights, const Tensor& bias, const ConvOptions& options) {
  return convolve(2, x, weights, bias, options, nullptr);
}

Tensor conv_relu_max_pool(const Tensor& x, const Tensor& weights, const Tensor& bias, const ConvOptions& options,
                          const PoolOptions& pool) {
  const int dimensions = weights.rank() == 3 ? 1 : 2;
  const Index places = pool.size.width * (dimensions == 2 ? pool.size.height : 1);
  if (pool.stride.value_or(pool.size) == pool.size && pool.padding == 0 && places <= kernels::no_winner) {
    return convolve(dimensions, x, weights, bias, options, &pool);
  }
  const PoolOptions no_pool{.size = 1};
  const Tensor rectified = convolve(dimensions, x, weights, bias, options, &no_pool);
  return dimensions == 1 ? max_pool1d(rectified, pool) : max_pool2d(rectified, pool);
}

}  // namespace limbic
