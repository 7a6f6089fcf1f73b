#include "limbic/kernels/conv.h"

#include <algorithm>

#include "limbic/kernels/copy.h"
#include "limbic/kernels/cuda/conv_paths.h"
#include "limbic/kernels/cuda/divisor.cuh"
#include "limbic/kernels/cuda/memory.h"
#include "limbic/kernels/cuda/runtime.h"
#include "limbic/kernels/cuda/vendor/vendor.h"

namespace limbic::kernels {
namespace {

void check_size(const ConvShape& shape) {
  const Index height = std::max(shape.height.output, shape.pool_height.output * shape.pool_height.size);
  const Index width = std::max(shape.width.output, shape.pool_width.output * shape.pool_width.size);
  const Index values = std::max({shape.batch * shape.input_size(), shape.batch * height * width * shape.filters,
                                 4 * (shape.patch_size() + 1) * shape.filters});
  const auto reach = [](const WindowAxis& axis, Index outputs) {
    return axis.input + axis.padding + outputs * axis.stride + axis.size * axis.dilation;
  };
  if (values > cuda::largest_index || std::max(reach(shape.height, height), reach(shape.width, width)) >= 1 << 30) {
    throw Error(
        "conv: an input of [{}, {}, {}, {}] with {} filters is too large for the GPU, where neither it nor the "
        "unpooled result may have over {} values; use a smaller batch",
        shape.batch, shape.height.input, shape.width.input, shape.channels, shape.filters, cuda::largest_index);
  }
}

/// A tile's depth is padded to four channels a tap, so fewer would waste most of it.
bool is_thin(const ConvShape& shape) {
  return shape.group_channels() < 4 && shape.patch_size() <= cuda::largest_thin_patch;
}

}  // namespace

void run(OnCuda, const Conv& conv) {
  const ConvShape& shape = conv.shape;
  if (shape.batch == 0) return;
  check_size(shape);
  if (vendor_kernels().convolutions) return vendor::convolve(conv);
  if (is_thin(shape)) return cuda::convolve_directly(conv);
  if (shape.pool_height.size * shape.pool_width.size <= cuda::largest_fused_pool)
    return cuda::convolve_as_product(conv);

  const ConvShape unpooled = cuda::before_pool(shape);
  const cuda::Workspace z(shape.batch * unpooled.output_size());
  cuda::convolve_as_product({unpooled, conv.x, conv.weights, nullptr, z.data(), nullptr});
  cuda::finish_conv(conv, z.data());
}

void run(OnCuda, const ConvGradient& conv) {
  const ConvShape& shape = conv.shape;
  if (shape.batch == 0) {
    if (conv.dweights != nullptr)
      run(OnCuda{}, Fill{conv.dweights, DType::float32, shape.patch_size() * shape.filters, 0});
    if (conv.dbias != nullptr) run(OnCuda{}, Fill{conv.dbias, DType::float32, shape.filters, 0});
    return;
  }
  check_size(shape);
  if (vendor_kernels().convolutions) return vendor::convolve_gradient(conv);
  if (conv.dx != nullptr) {
    // The filters are the depth of this product, so enough of them make a tile pay even for one channel.
    const bool direct = is_thin(shape) && shape.group_filters() <= 8;
    direct ? cuda::input_gradient_directly(conv) : cuda::input_gradient_as_product(conv);
  }
  if (conv.dweights != nullptr || conv.dbias != nullptr) {
    is_thin(shape) ? cuda::weight_gradient_directly(conv) : cuda::weight_gradient_as_product(conv);
  }
}

}  // namespace limbic::kernels
