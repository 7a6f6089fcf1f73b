#include "limbic/tensor/ops/pool.h"

#include "limbic/kernels/error.h"
#include "limbic/kernels/pool.h"
#include "limbic/tensor/autograd.h"
#include "limbic/tensor/operands.h"
#include "limbic/tensor/ops/reduce.h"
#include "limbic/tensor/ops/views.h"

namespace limbic {
namespace {

using kernels::Pooling;

kernels::WindowAxis pool_axis(Index input, Index size, Index stride, Index padding, bool keep_partial) {
  const Index room = input + 2 * padding - size;
  Index output = room < 0 ? 0 : room / stride + 1;
  const bool covers_all = output > 0 && room % stride == 0;
  if (keep_partial && !covers_all && output * stride - padding < input) ++output;
  return {input, output, size, stride, padding};
}

Tensor pool(const char* op, Pooling pooling, int dimensions, const Tensor& x, const PoolOptions& options) {
  const Device device = check_floats(op, {x});
  const Images input(op, dimensions, x);
  const auto [height, width] = pool_windows(input, {input.height(), input.width()}, options);
  const kernels::PoolShape shape{pooling, input.batch(), input.channels(), height, width};
  const Tensor values = contiguous(x.detach());
  const Tensor y = empty_beside(x, input.result(height.output, width.output, input.channels()));
  launch(device, kernels::Pool{shape, values.data(), y.data()});

  // Max pooling finds its winners again by comparing x with y; an average needs neither.
  const auto saved = [&](const Tensor& tensor) { return pooling == Pooling::max ? tensor : Tensor(); };
  return record(y, {x}, [shape, before = x.shape(), x = saved(values), y = saved(y)](const Tensor& dy) {
    const Tensor dx = empty_beside(dy, before);
    launch(dy.device(), kernels::PoolGradient{shape, x.data(), y.data(), contiguous(dy).data(), dx.data()});
    return Gradients{dx};
  });
}

/// [batch, ..., channels] -> [batch, pixels, channels]
Tensor as_pixels(const char* op, const Tensor& x) {
  check_floats(op, {x});
  if (x.rank() < 3) throw Error("{}: input is {} but must be (batch, ..., channels)", op, x.shape());
  return reshape(x, {x.size(0), x.shape().first(x.rank() - 1).from(1).count(), x.size(-1)});
}

}  // namespace

std::array<kernels::WindowAxis, 2> pool_windows(const Images& input, Extent input_size, const PoolOptions& options) {
  const Extent size = input.option("the pool's size", options.size, 1, 1);
  const Extent stride = input.option("the pool's stride", options.stride.value_or(options.size), 1, 1);
  const Extent padding = input.option("the pool's padding", options.padding, 0, 0);
  if (padding.height >= size.height || padding.width >= size.width) {
    input.fail(fmt::format("padding {} leaves a pool of {} with nothing under it", to_string(options.padding),
                           to_string(options.size)));
  }
  const std::array axes{pool_axis(input_size.height, size.height, stride.height, padding.height, options.keep_partial),
                        pool_axis(input_size.width, size.width, stride.width, padding.width, options.keep_partial)};
  if (axes[0].output == 0 || axes[1].output == 0) {
    input.fail(fmt::format("a pool of {} does not fit; see keep_partial", to_string(options.size)));
  }
  return axes;
}

Tensor max_pool1d(const Tensor& x, const PoolOptions& options) {
  return pool("max_pool1d", Pooling::max, 1, x, options);
}
Tensor max_pool2d(const Tensor& x, const PoolOptions& options) {
  return pool("max_pool2d", Pooling::max, 2, x, options);
}

Tensor average_pool1d(const Tensor& x, const PoolOptions& options) {
  return pool("average_pool1d", Pooling::average, 1, x, options);
}

Tensor average_pool2d(const Tensor& x, const PoolOptions& options) {
  return pool("average_pool2d", Pooling::average, 2, x, options);
}

Tensor global_max_pool(const Tensor& x) { return max(as_pixels("global_max_pool", x), 1); }
Tensor global_average_pool(const Tensor& x) { return mean(as_pixels("global_average_pool", x), 1); }

}  // namespace limbic
