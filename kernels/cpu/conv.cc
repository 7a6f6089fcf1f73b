#include "limbic/kernels/conv.h"

#include <algorithm>
#include <array>
#include <utility>

#include "limbic/kernels/cpu/conv_depthwise.h"
#include "limbic/kernels/cpu/patches.h"
#include "limbic/kernels/cpu/scratch.h"
#include "limbic/kernels/gemm.h"
#include "limbic/kernels/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "limbic/kernels/cpu/conv.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace limbic::kernels::HWY_NAMESPACE {
namespace {
#include "limbic/kernels/cpu/lanes-inl.h"
#include "limbic/kernels/cpu/tile-inl.h"

void convolve(const Conv& conv) {
  const ConvShape& shape = conv.shape;
  const PatchPlan plan = plan_forward(shape);

  const Index filters = shape.group_filters();
  const Index stride = round_up(filters, lane_count);
  const Scratch weights(shape.groups * shape.patch_size() * stride);
  const Scratch bias(shape.groups * stride);
  std::fill_n(bias.data(), shape.groups * stride, 0.0F);
  for (Index group = 0; group < shape.groups; ++group) {
    pack({conv.weights + group * filters, shape.filters}, shape.patch_size(), filters,
         weights.data() + group * shape.patch_size() * stride, stride);
    if (conv.bias != nullptr) std::copy_n(conv.bias + group * filters, filters, bias.data() + group * stride);
  }

  const Index chunk = images_per_chunk(shape.input_size() + shape.output_size());
  const auto convolve_images = [&](Index begin, Index end, Index part, Index parts) {
    for (Index first = begin; first < end; first += chunk) {
      const Index output = first * shape.output_size();
      const Index next = first + chunk;
      const Index ahead = parts == 1 ? std::min(chunk, end - next) : 0;
      Prefetcher next_chunk;
      next_chunk.add(conv.winners, next * shape.output_size(), ahead * shape.output_size())
          .add(conv.y, next * shape.output_size(), ahead * shape.output_size())
          .add(conv.x, next * shape.input_size(), ahead * shape.input_size());
      run(OnCpu{}, PatchProduct{plan, std::min(chunk, end - first), conv.x + first * shape.input_size(), weights.data(),
                                bias.data(), conv.y + output, shape.rectify,
                                conv.winners != nullptr ? conv.winners + output : nullptr, part, parts, next_chunk});
    }
  };
  // Threads take whole images if there are enough to share evenly, and otherwise a part of each.
  const Index products = shape.height.output * shape.width.output * shape.filters * shape.patch_size();
  const Index threads = std::clamp<Index>(shape.batch * products / products_per_thread, 1, thread_count());
  parallel_parts(threads, [&](Index part) {
    if (shape.batch >= 4 * threads) {
      convolve_images(shape.batch * part / threads, shape.batch * (part + 1) / threads, 0, 1);
    } else {
      convolve_images(0, shape.batch, part, threads);
    }
  });
}

}  // namespace
}  // namespace limbic::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace limbic::kernels {

HWY_EXPORT(convolve);
void run(OnCpu backend, const Conv& conv) {
  if (is_depthwise(conv.shape)) return run(backend, DepthwiseConv{conv});
  HWY_DYNAMIC_DISPATCH(convolve)(conv);
}

}  // namespace limbic::kernels
#endif
