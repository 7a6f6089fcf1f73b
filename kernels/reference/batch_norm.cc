#include "limbic/kernels/batch_norm.h"

namespace limbic::kernels {
namespace {

double normalized(double x, const ChannelStatistics& channel) {
  return (x - channel.center - channel.offset) * channel.scale;
}

}  // namespace

void run(OnReference, const BatchNorm& norm) {
  const Index count = norm.rows * norm.channels;
  for (Index c = 0; c < norm.channels; ++c) {
    if (norm.training) {
      double sum = 0;
      for (Index i = c; i < count; i += norm.channels) sum += norm.x[i];
      const double mean = sum / norm.rows;
      double squares = 0;
      for (Index i = c; i < count; i += norm.channels) squares += (norm.x[i] - mean) * (norm.x[i] - mean);
      norm.use(c, mean, squares / norm.rows);
    } else {
      norm.use(c, norm.running_mean[c], norm.running_variance[c]);
    }
    for (Index i = c; i < count; i += norm.channels) {
      norm.y[i] = normalized(norm.x[i], norm.statistics[c]) * norm.weight[c] + norm.bias[c];
    }
  }
}

void run(OnReference, const BatchNormGradient& norm) {
  const Index count = norm.rows * norm.channels;
  for (Index c = 0; c < norm.channels; ++c) {
    const ChannelStatistics& channel = norm.statistics[c];
    double dbias = 0;
    double dweight = 0;
    for (Index i = c; i < count; i += norm.channels) {
      dbias += norm.dy[i];
      dweight += norm.dy[i] * normalized(norm.x[i], channel);
    }
    norm.dbias[c] = dbias;
    norm.dweight[c] = dweight;
    for (Index i = c; norm.dx != nullptr && i < count; i += norm.channels) {
      const double through_batch = norm.training ? (dbias + normalized(norm.x[i], channel) * dweight) / norm.rows : 0;
      norm.dx[i] = (norm.dy[i] - through_batch) * norm.weight[c] * channel.scale;
    }
  }
}

}  // namespace limbic::kernels
