#include "limbic/diagnostics/layer_passes.h"

#include <algorithm>
#include <cmath>

#include "limbic/kernels/error.h"

namespace limbic {
namespace {

struct Operands {
  Device device;
  Random random{0};

  Tensor values(const Shape& size) { return random_uniform(size, random, -1, 1).to(device); }
  Tensor room(const Shape& size, DType dtype = DType::float32) const { return Tensor::empty(size, dtype, device); }
};

}  // namespace

void LayerPass::run() const {
  std::visit([&](const auto& kernel) { kernels::launch(results[0].device(), kernel); }, job);
}

kernels::Work LayerPass::work() const {
  return std::visit([](const auto& kernel) { return work_of(kernel); }, job);
}

Tensors LayerPass::take_results() const {
  Tensors copies;
  for (const Tensor& result : results) {
    copies.push_back(result.clone().to(Device::cpu));
    result.assign(Tensor::full({}, NAN, DType::float32, result.device()));
  }
  return copies;
}

std::vector<LayerPass> passes_of(const ProductSize& size, Device device) {
  check_size(size);
  Operands make{device};
  const auto [rows, inputs, outputs] = size;
  const Tensor x = make.values({rows, inputs});
  const Tensor weights = make.values({inputs, outputs});
  const Tensor dy = make.values({rows, outputs});
  const auto matrix = [](const Tensor& of) { return kernels::Matrix{of.data(), of.size(1)}; };
  const auto pass = [&](int number, const kernels::Matrix& a, const kernels::Matrix& b, Index depth,
                        const Tensor& like) {
    const Tensor c = make.room(like.shape());
    return LayerPass{
        layer_pass_names[number], kernels::Gemm{c.size(0), c.size(1), depth, a, b, c.data()}, {c}, {x, weights, dy}};
  };
  return {pass(0, matrix(x), matrix(weights), inputs, dy),
          pass(1, matrix(dy), matrix(weights).transposed(), outputs, x),
          pass(2, matrix(x).transposed(), matrix(dy), rows, weights)};
}

std::vector<LayerPass> passes_of(const ConvSize& size, Device device) {
  check_size(size);
  Operands make{device};
  const kernels::ConvShape shape = shape_of(size);
  const Tensor x = make.values({shape.batch, shape.input_size()});
  const Tensor weights = make.values({shape.patch_size(), shape.filters});
  const Tensor bias = make.values({shape.filters});
  const Tensor dy = make.values({shape.batch, shape.output_size()});
  const Tensor y = make.room(dy.shape());
  const Tensor winners = shape.rectify ? make.room(dy.shape(), DType::uint8) : Tensor();
  const kernels::Conv forward{shape, x.data(), weights.data(), bias.data(), y.data(), winners.data<std::uint8_t>()};
  if (shape.rectify) launch(device, forward);  // the gradients need its winners

  const auto gradient = [&](float* dx, float* dweights, float* dbias) {
    return kernels::ConvGradient{shape, x.data(), weights.data(), forward.winners, dy.data(), dx, dweights, dbias};
  };
  const Tensor dx = make.room(x.shape());
  const Tensor dweights = make.room(weights.shape());
  const Tensor dbias = make.room(bias.shape());
  const Tensors operands{x, weights, bias, dy, winners};
  return {{layer_pass_names[0], forward, {y}, operands},
          {layer_pass_names[1], gradient(dx.data(), nullptr, nullptr), {dx}, operands},
          {layer_pass_names[2], gradient(nullptr, dweights.data(), dbias.data()), {dweights, dbias}, operands}};
}

void check_size(const ProductSize& size) {
  if (std::min({size.rows, size.inputs, size.outputs}) < 1) {
    throw UsageError("cannot time the empty product {}", describe(size));
  }
}

void check_size(const ConvSize& size) {
  const Index side = size.height == 1 ? size.width : std::min(size.height, size.width);
  if (std::min({size.batch, side, size.channels, size.filters, size.kernel, size.stride, size.groups}) < 1 ||
      size.padding < 0 || size.pool < 0 || size.pool > 15 || size.channels % size.groups != 0 ||
      size.filters % size.groups != 0 || side + 2 * size.padding < size.kernel) {
    throw UsageError("cannot time the convolution {}: its sizes do not fit together", describe(size));
  }
}

std::string describe(const ProductSize& size) {
  return fmt::format("{}x{} -> {}", size.rows, size.inputs, size.outputs);
}

std::string describe(const ConvSize& size) {
  const auto option = [](const char* name, Index value, Index usual) {
    return value == usual ? "" : fmt::format(" {}{}", name, value);
  };
  return fmt::format("{}x{}{}x{} -> {} k{}{}{}{}", size.batch, size.height == 1 ? "" : fmt::format("{}x", size.height),
                     size.width, size.channels, size.filters, size.kernel, option("s", size.stride, 1),
                     option("g", size.groups, 1), option("pool", size.pool, 0));
}

kernels::ConvShape shape_of(const ConvSize& size) {
  const auto axis = [&](Index input) {
    return kernels::WindowAxis{input, (input + 2 * size.padding - size.kernel) / size.stride + 1, size.kernel,
                               size.stride, size.padding};
  };
  const auto pooled = [](const kernels::WindowAxis& of, Index pool) {
    return kernels::PoolAxis{pool, ceil_div(of.output, pool)};
  };
  const bool is_1d = size.height == 1;
  const kernels::WindowAxis height = is_1d ? kernels::WindowAxis{} : axis(size.height);
  const kernels::WindowAxis width = axis(size.width);
  const Index pool = std::max<Index>(size.pool, 1);
  return {size.batch,
          size.channels,
          size.filters,
          size.groups,
          height,
          width,
          size.pool > 0,
          pooled(height, is_1d ? 1 : pool),
          pooled(width, pool)};
}

}  // namespace limbic
