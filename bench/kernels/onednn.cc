// oneDNN 2 or 3 chooses the formats of a convolution's operands and of a product's right factor. Reordering to and
// from them is not timed.

#include <oneapi/dnnl/dnnl.hpp>

#include "bench/kernels/peers.h"

namespace limbic::bench {
namespace {

using dnnl::algorithm;
using dnnl::memory;
using dnnl::prop_kind;
using Arguments = std::unordered_map<int, memory>;
constexpr auto f32 = memory::data_type::f32;

const dnnl::engine& cpu() {
  static const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  return engine;
}

/// `extra` is a forward primitive's attributes, or a backward one's forward plan.
template <class Primitive, class Extra, class... Description>
typename Primitive::primitive_desc plan(const Extra& extra, const Description&... description) {
#if DNNL_VERSION_MAJOR >= 3
  return {cpu(), description..., extra};
#else
  if constexpr (std::is_same_v<Extra, dnnl::primitive_attr>) {
    return {typename Primitive::desc(description...), extra, cpu()};
  } else {
    return {typename Primitive::desc(description...), cpu(), extra};
  }
#endif
}

#if DNNL_VERSION_MAJOR >= 3
using Pool = dnnl::pooling_forward;
using PoolGradient = dnnl::pooling_backward;
void append_relu(dnnl::post_ops& ops) { ops.append_eltwise(algorithm::eltwise_relu, 0, 0); }
#else
using Pool = dnnl::pooling_v2_forward;
using PoolGradient = dnnl::pooling_v2_backward;
void append_relu(dnnl::post_ops& ops) { ops.append_eltwise(1, algorithm::eltwise_relu, 0, 0); }
#endif

std::function<void()> step(const dnnl::primitive& primitive, const Arguments& arguments) {
  return [primitive, arguments, stream = dnnl::stream(cpu())]() mutable {
    primitive.execute(stream, arguments);
    stream.wait();
  };
}

std::function<void()> in_turn(const std::function<void()>& first, const std::function<void()>& second) {
  return [=] {
    first();
    second();
  };
}

std::function<void()> copying(const memory& from, const memory& to) {
  return step(dnnl::reorder(from, to), {{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}});
}

memory room(const memory::desc& format) { return {format, cpu()}; }
memory view(const memory::desc& format, const float* data) { return {format, cpu(), const_cast<float*>(data)}; }
memory::desc any(const memory::dims& sizes) { return {sizes, f32, memory::format_tag::any}; }

memory reordered(const memory& from, const memory::desc& format) {
  memory to = room(format);
  copying(from, to)();
  return to;
}

/// A ConvShape in oneDNN's terms.
struct Geometry {
  kernels::ConvShape s;
  memory::dims x{s.batch, s.channels, s.height.input, s.width.input};
  memory::dims z{s.batch, s.filters, s.height.output, s.width.output};
  memory::dims y{s.batch, s.filters, s.pool_height.output, s.pool_width.output};
  memory::dims weights =
      s.groups == 1 ? memory::dims{s.filters, s.channels, s.height.size, s.width.size}
                    : memory::dims{s.groups, s.group_filters(), s.group_channels(), s.height.size, s.width.size};
  memory::desc bias{{s.filters}, f32, memory::format_tag::x};
  memory::dims strides{s.height.stride, s.width.stride}, padding{s.height.padding, s.width.padding};
  memory::dims pool{s.pool_height.size, s.pool_width.size}, none{0, 0};
  memory::dims overhang{y[2] * pool[0] - z[2], y[3] * pool[1] - z[3]};

  bool pools() const { return pool[0] * pool[1] > 1; }
  static memory images(const memory::dims& sizes, const float* data) {
    return view({sizes, f32, memory::format_tag::nhwc}, data);
  }
  memory weights_at(const float* data) const {
    return view({weights, f32, s.groups == 1 ? memory::format_tag::hwio : memory::format_tag::hwigo}, data);
  }
};

/// The forward pass, up to y. A gradient needs its plans, and the winners in the pool's workspace.
struct Forward {
  Forward(const Geometry& g, const float* x, const float* weights, const float* bias, bool relu) {
    dnnl::post_ops ops;
    if (relu) append_relu(ops);
    dnnl::primitive_attr attributes;
    attributes.set_post_ops(ops);
    conv = plan<dnnl::convolution_forward>(attributes, prop_kind::forward_training, algorithm::convolution_auto,
                                           any(g.x), any(g.weights), g.bias, any(g.z), g.strides, g.padding, g.padding);
    const memory z = room(conv.dst_desc());
    run = step(dnnl::convolution_forward(conv),
               {{DNNL_ARG_SRC, reordered(g.images(g.x, x), conv.src_desc())},
                {DNNL_ARG_WEIGHTS, reordered(g.weights_at(weights), conv.weights_desc())},
                {DNNL_ARG_BIAS, view(g.bias, bias)},
                {DNNL_ARG_DST, z}});
    y = z;
    if (!g.pools()) return;
    pool = plan<Pool>(dnnl::primitive_attr(), prop_kind::forward_training, algorithm::pooling_max, conv.dst_desc(),
                      any(g.y), g.pool, g.pool, g.none, g.none, g.overhang);
    y = room(pool.dst_desc());
    winners = room(pool.workspace_desc());
    run = in_turn(run, step(Pool(pool), {{DNNL_ARG_SRC, z}, {DNNL_ARG_DST, y}, {DNNL_ARG_WORKSPACE, winners}}));
  }

  dnnl::convolution_forward::primitive_desc conv;
  Pool::primitive_desc pool;
  memory y, winners;
  std::function<void()> run;
};

/// Returns the step that fills dz. ReLU's gradient is applied beforehand, and so is not timed.
std::function<void()> unpooling(const Geometry& g, const Forward& forward, const kernels::ConvGradient& conv,
                                const memory& dz) {
  std::vector<float> dy(conv.dy, conv.dy + g.s.batch * g.s.output_size());
  for (std::size_t i = 0; g.s.rectify && i < dy.size(); ++i) dy[i] *= conv.winners[i] != kernels::no_winner;
  if (!g.pools()) {
    copying(g.images(g.y, dy.data()), dz)();
    return [] {};
  }
  forward.run();
  const auto pool = plan<PoolGradient>(forward.pool, algorithm::pooling_max, forward.conv.dst_desc(),
                                       forward.pool.dst_desc(), g.pool, g.pool, g.none, g.none, g.overhang);
  const bool is_in_format = pool.diff_src_desc() == dz.get_desc();
  const memory unpooled = is_in_format ? dz : room(pool.diff_src_desc());
  const auto unpool =
      step(PoolGradient(pool), {{DNNL_ARG_DIFF_DST, reordered(g.images(g.y, dy.data()), pool.diff_dst_desc())},
                                {DNNL_ARG_WORKSPACE, forward.winners},
                                {DNNL_ARG_DIFF_SRC, unpooled}});
  if (!is_in_format) in_turn(unpool, copying(unpooled, dz))();  // once, so not timed
  return unpool;
}

}  // namespace

PeerRun with_onednn(const kernels::Conv& conv) {
  const Geometry g{conv.shape};
  const Forward forward(g, conv.x, conv.weights, conv.bias, conv.shape.rectify);
  return {forward.run, copying(forward.y, g.images(g.y, conv.y))};
}

PeerRun with_onednn(const kernels::ConvGradient& conv) {
  const Geometry g{conv.shape};
  const std::vector<float> no_bias(g.s.filters);  // a bias changes no window's winner
  const Forward forward(g, conv.x, conv.weights, no_bias.data(), false);
  if (conv.dx != nullptr) {
    const auto back = plan<dnnl::convolution_backward_data>(forward.conv, algorithm::convolution_auto, any(g.x),
                                                            any(g.weights), any(g.z), g.strides, g.padding, g.padding);
    const memory dz = room(back.diff_dst_desc());
    const memory dx = room(back.diff_src_desc());
    const Arguments arguments{{DNNL_ARG_DIFF_DST, dz},
                              {DNNL_ARG_WEIGHTS, reordered(g.weights_at(conv.weights), back.weights_desc())},
                              {DNNL_ARG_DIFF_SRC, dx}};
    return {in_turn(unpooling(g, forward, conv, dz), step(dnnl::convolution_backward_data(back), arguments)),
            copying(dx, g.images(g.x, conv.dx))};
  }
  const auto back =
      plan<dnnl::convolution_backward_weights>(forward.conv, algorithm::convolution_auto, any(g.x), any(g.weights),
                                               g.bias, any(g.z), g.strides, g.padding, g.padding);
  const memory dz = room(back.diff_dst_desc());
  const memory dweights = room(back.diff_weights_desc());
  const Arguments arguments{{DNNL_ARG_DIFF_DST, dz},
                            {DNNL_ARG_SRC, reordered(g.images(g.x, conv.x), back.src_desc())},
                            {DNNL_ARG_DIFF_WEIGHTS, dweights},
                            {DNNL_ARG_DIFF_BIAS, view(g.bias, conv.dbias)}};
  return {in_turn(unpooling(g, forward, conv, dz), step(dnnl::convolution_backward_weights(back), arguments)),
          copying(dweights, g.weights_at(conv.dweights))};
}

PeerRun with_onednn(const kernels::Gemm& gemm) {
  const auto matrix = [](const kernels::Matrix& of, Index rows, Index columns) {
    return view({{rows, columns}, f32, of.column_stride == 1 ? memory::format_tag::ab : memory::format_tag::ba},
                of.data);
  };
  const memory a = matrix(gemm.a, gemm.rows, gemm.depth);
  const memory c = matrix({gemm.c, gemm.columns}, gemm.rows, gemm.columns);
  const auto product =
      plan<dnnl::matmul>(dnnl::primitive_attr(), a.get_desc(), any({gemm.depth, gemm.columns}), c.get_desc());
  const memory b = reordered(matrix(gemm.b, gemm.depth, gemm.columns), product.weights_desc());
  return {step(dnnl::matmul(product), {{DNNL_ARG_SRC, a}, {DNNL_ARG_WEIGHTS, b}, {DNNL_ARG_DST, c}})};
}

PeerRun with_onednn_sgemm(const kernels::Gemm& gemm) {
  return {[gemm] {
    const auto order = [](const kernels::Matrix& of) { return of.column_stride == 1 ? 'N' : 'T'; };
    const auto stride = [](const kernels::Matrix& of) { return std::max(of.row_stride, of.column_stride); };
    dnnl::error::wrap_c_api(
        dnnl_sgemm(order(gemm.a), order(gemm.b), gemm.rows, gemm.columns, gemm.depth, 1, gemm.a.data, stride(gemm.a),
                   gemm.b.data, stride(gemm.b), 0, gemm.c, gemm.columns),
        "oneDNN's sgemm failed");
  }};
}

}  // namespace limbic::bench
