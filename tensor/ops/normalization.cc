#include "limbic/tensor/ops/normalization.h"

#include "limbic/kernels/batch_norm.h"
#include "limbic/kernels/error.h"
#include "limbic/kernels/standardize.h"
#include "limbic/tensor/autograd.h"
#include "limbic/tensor/operands.h"

namespace limbic {
namespace {

void check_epsilon(const char* op, double epsilon) {
  if (!(epsilon > 0)) throw Error("{}: epsilon must be above 0, not {}", op, epsilon);
}

void check_batch_norm(const Tensor& x, const Tensor& weight, const Tensor& bias, const RunningStatistics& running,
                      bool training, const BatchNormOptions& options) {
  check_floats("batch_norm", {x, weight, bias, running.mean, running.variance});
  if (weight.rank() != 1 || weight.count() == 0) {
    throw Error("batch_norm: the weight is {} but must be (channels)", weight.shape());
  }
  if (x.rank() < 2 || x.size(-1) != weight.count()) {
    throw Error("batch_norm: input is {} but must be (batch, ..., {} channels)", x.shape(), weight.count());
  }
  check_shape("batch_norm", "the bias", bias, weight.shape());
  check_shape("batch_norm", "the running mean", running.mean, weight.shape());
  check_shape("batch_norm", "the running variance", running.variance, weight.shape());
  if (!running.mean.is_contiguous() || !running.variance.is_contiguous()) {
    throw Error("batch_norm: the running statistics are changed in place, and must be contiguous");
  }
  if (training && x.count() < 2 * weight.count()) {
    throw Error("batch_norm: input is {} but training needs at least two values in each channel", x.shape());
  }
  const bool is_share = options.momentum >= 0 && options.momentum <= 1;
  if (!is_share) throw Error("batch_norm: the momentum must be in [0, 1], not {}", options.momentum);
  check_epsilon("batch_norm", options.epsilon);
}

kernels::ChannelStatistics* as_statistics(const Tensor& triples) {
  return static_cast<kernels::ChannelStatistics*>(triples.raw_data());
}

}  // namespace

Tensor standardize(const Tensor& x, int first_axis, double epsilon) {
  const Device device = x.dtype() == DType::uint8 ? x.device() : check_floats("standardize", {x});
  check_epsilon("standardize", epsilon);
  const int axis = x.shape().axis(first_axis, "standardize");
  const Index length = x.shape().from(axis).count();
  const Index rows = length > 0 ? x.count() / length : 0;
  const Tensor y = empty_beside(x, x.shape());
  const Tensor scale = empty_beside(x, {rows});
  launch(device, kernels::Standardize{rows, length, epsilon, contiguous(x.detach()).raw_data(), x.dtype(), y.data(),
                                      scale.data()});
  return record(y, {x}, [rows, length, y, scale](const Tensor& dy) {
    const Tensor dx = empty_beside(y, y.shape());
    launch(y.device(),
           kernels::StandardizeGradient{rows, length, y.data(), scale.data(), contiguous(dy).data(), dx.data()});
    return Gradients{dx};
  });
}

Tensor batch_norm(const Tensor& x_view, const Tensor& weight_view, const Tensor& bias, const RunningStatistics& running,
                  NormalizeBy source, const BatchNormOptions& options) {
  const bool training = source == NormalizeBy::batch;
  check_batch_norm(x_view, weight_view, bias, running, training, options);
  const Tensor x = contiguous(x_view);
  const Tensor weight = contiguous(weight_view);
  const Index channels = weight.count();
  const Index rows = x.count() / channels;
  const Tensor y = empty_beside(x, x.shape());
  const Tensor statistics = empty_beside(x, {channels, 3});
  launch(x.device(), kernels::BatchNorm{rows, channels, training, options.momentum, options.epsilon, x.data(),
                                        weight.data(), contiguous(bias).data(), running.mean.data(),
                                        running.variance.data(), y.data(), as_statistics(statistics)});

  return record(y, {x, weight, bias}, [rows, channels, training, x, weight, statistics](const Tensor& dy) {
    Gradients d{gradient_buffer(x), empty_beside(x, {channels}), empty_beside(x, {channels})};
    launch(x.device(),
           kernels::BatchNormGradient{rows, channels, training, x.data(), weight.data(), as_statistics(statistics),
                                      contiguous(dy).data(), d[0].data(), d[1].data(), d[2].data()});
    return d;
  });
}

}  // namespace limbic
