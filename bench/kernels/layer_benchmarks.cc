#include <algorithm>
#include <cmath>

#include "bench/kernels/benchmarks.h"
#include "bench/kernels/peers.h"
#include "bench/kernels/trial.h"
#include "limbic/diagnostics/layer_passes.h"
#include "limbic/kernels/error.h"
#include "limbic/tensor/ops/elementwise.h"
#include "limbic/tensor/ops/reduce.h"

namespace limbic::bench {
namespace {

struct Peer {
  const char* name;
  PeerRun (*start)(const LayerPass::Job& job);
  bool convolves = true;
};

constexpr Peer peers[] = {
#ifdef LIMBIC_WITH_ONEDNN
    {"oneDNN",
     [](const LayerPass::Job& job) { return std::visit([](const auto& it) { return with_onednn(it); }, job); }},
    {"oneDNN sgemm", [](const LayerPass::Job& job) { return with_onednn_sgemm(std::get<kernels::Gemm>(job)); }, false},
#endif
    {"Eigen", [](const LayerPass::Job& job) { return std::visit([](const auto& it) { return with_eigen(it); }, job); }},
};

Trial own_trial(const LayerPass& pass) {
  return {[pass] { pass.run(); }};
}

/// Throws unless the peer computes what limbic does. A near tie in a pool can move a whole gradient, so the error is
/// that of all values together.
Trial peer_trial(const Peer& peer, const LayerPass& pass) {
  pass.run();
  const Tensors ours = pass.take_results();
  const PeerRun theirs = peer.start(pass.job);
  theirs.run();
  theirs.deliver();
  for (std::size_t n = 0; n < ours.size(); ++n) {
    const double error = std::sqrt(sum(square(pass.results[n] - ours[n])).item() / sum(square(ours[n])).item());
    if (!(error < 0.02)) throw Error("{} differs from limbic in {}, by {:.2g}", peer.name, pass.name, error);
  }
  return {.run = [pass, run = theirs.run] { run(); }, .work = pass.work()};
}

/// A size's rows follow one another, so the last one's operands are kept.
template <class Size>
const LayerPass& tuned_pass(const Size& size, std::size_t pass) {
  static std::pair<std::string, std::vector<LayerPass>> last;
  if (last.first != describe(size)) last = {describe(size), passes_of(size, Device::cpu)};
  return last.second[pass];
}

/// The plain loops would take minutes over a large batch, so they get only its first rows.
template <class Size>
void add_rows(const char* op, const Size& size, Index Size::* batch, double flops_per_row) {
  constexpr double plain_flops = 1e8;
  Size cut = size;
  cut.*batch = std::clamp<Index>(std::llround(plain_flops / flops_per_row), 1, size.*batch);
  const std::string cut_note = cut.*batch < size.*batch ? fmt::format(", first {}", cut.*batch) : "";
  for (std::size_t pass = 0; pass < std::size(layer_pass_names); ++pass) {
    const std::string name = fmt::format("{} {}/{}/", op, describe(size), layer_pass_names[pass]);
    add_trial(fmt::format("{}plain{}", name, cut_note),
              [=] { return own_trial(passes_of(cut, Device::reference)[pass]); });
    add_trial(name + "tuned", [=] { return own_trial(tuned_pass(size, pass)); });
    for (const Peer& peer : peers) {
      if (std::is_same_v<Size, ConvSize> && !peer.convolves) continue;
      add_trial(name + peer.name, [=] { return peer_trial(peer, tuned_pass(size, pass)); });
    }
  }
}

void add_product(const ProductSize& size) {
  check_size(size);
  add_rows("matmul", size, &ProductSize::rows, 2.0 * size.inputs * size.outputs);
}

void add_conv(const ConvSize& size) {
  check_size(size);
  add_rows("conv", size, &ConvSize::batch, work_of(kernels::Conv{shape_of(size)}).flops / size.batch);
}

}  // namespace

void add_layer_benchmarks() {
  const KernelOptions sizes;
  for (const ProductSize& size : sizes.products) add_product(size);
  for (const ConvSize& size : sizes.convolutions) add_conv(size);
}

bool add_layer_benchmark(CaseText text) {
  if (text.op() == "matmul") {
    const Shape x = text.shape(2, 2, "ROWSxINPUTS, and outputs=N");
    add_product({x[0], x[1], text.take("outputs", x[1])});
  } else if (text.op() == "conv") {
    const Shape x = text.shape(3, 4, "BATCHxLENGTHxCHANNELS or BATCHxHEIGHTxWIDTHxCHANNELS");
    const Index kernel = text.take("kernel", 3);
    add_conv({x[0], x.rank() == 4 ? x[1] : 1, x[-2], x[-1], text.take("filters", x[-1]), kernel, text.take("stride", 1),
              text.take("padding", kernel / 2), text.take("groups", 1), text.take("pool", 0)});
  } else {
    return false;
  }
  text.finish();
  return true;
}

}  // namespace limbic::bench
