#include "limbic/tensor/autograd.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "limbic/kernels/error.h"
#include "limbic/kernels/profile.h"
#include "limbic/tensor/operands.h"
#include "limbic/tensor/ops/map.h"

namespace limbic {

/// How a tensor was made: by an op from `inputs`, or not at all, for a parameter. There is no global tape; a graph is
/// just the nodes that its result reaches.
struct Node {
  Shape shape;
  bool is_parameter = false;
  Tensor grad;                                ///< a parameter's
  std::vector<std::shared_ptr<Node>> inputs;  ///< null where an input needs no gradient
  GradientFunction gradient;
  std::string layer;  ///< that ran the op, while profiling

  /// Frees the nodes behind this one in a loop: recursion would overflow the stack on a long chain of ops.
  ~Node() {
    gradient = nullptr;
    while (!inputs.empty()) {
      const std::shared_ptr<Node> last = std::move(inputs.back());
      inputs.pop_back();
      if (last.use_count() != 1) continue;
      last->gradient = nullptr;
      std::ranges::move(std::exchange(last->inputs, {}), std::back_inserter(inputs));
    }
  }
};

/// Autograd's access to the inside of a Tensor.
class Graph {
 public:
  static const std::shared_ptr<Node>& node(const Tensor& x) { return x.node_; }

  static Tensor with_new_node(const Tensor& x) {
    Tensor result = x.detach();
    result.node_ = std::make_shared<Node>();
    result.node_->shape = x.shape();
    return result;
  }

  /// Whether x can be changed in place without anyone noticing.
  static bool is_sole_owner(const Tensor& x) { return x.storage_.use_count() == 1 && x.is_contiguous(); }
};

namespace {

thread_local bool recording = true;

void add_to(Tensor& total, Tensor term) {
  if (!total.defined()) {
    total = std::move(term);
  } else if (Graph::is_sole_owner(total)) {
    map_into(total, Function::add, total, term);
  } else {
    total = map("backward", Function::add, total, term);
  }
}

/// A node's state during one backward pass.
struct Pending {
  Index consumers = 0;  ///< the ops that have yet to pass their gradient back to it
  Tensor dy;            ///< the sum of those that have
};
using PendingNodes = std::unordered_map<Node*, Pending>;

PendingNodes count_consumers(Node* root) {
  PendingNodes pending{{root, {}}};
  for (std::vector<Node*> unvisited{root}; !unvisited.empty();) {
    const Node* node = unvisited.back();
    unvisited.pop_back();
    if (!node->is_parameter && !node->gradient) {
      throw Error("backward: an earlier backward() has freed this graph; run the forward pass again");
    }
    for (const auto& input : node->inputs) {
      if (input && pending[input.get()].consumers++ == 0) unvisited.push_back(input.get());
    }
  }
  return pending;
}

/// Runs an op's gradient function, and with that frees what the op had saved.
Gradients input_gradients(Node& node, Tensor dy) {  // NOLINT(performance-unnecessary-value-param): frees dy too
  const GradientFunction gradient = std::exchange(node.gradient, nullptr);
  Gradients gradients = dy.defined() ? gradient(dy) : Gradients(node.inputs.size());
  if (gradients.size() != node.inputs.size()) {
    throw Error("backward: an op with {} inputs returned {} gradients", node.inputs.size(), gradients.size());
  }
  for (std::size_t i = 0; i < gradients.size(); ++i) {
    if (node.inputs[i]) check_shape("backward", "a gradient that an op returned", gradients[i], node.inputs[i]->shape);
    gradients[i] = node.inputs[i] ? gradients[i].detach() : Tensor();
  }
  return gradients;
}

}  // namespace

bool needs_gradient(std::initializer_list<Tensor> inputs) {
  return recording && std::ranges::any_of(inputs, &Tensor::requires_grad);
}

Tensor record(const Tensor& y, const std::vector<Tensor>& inputs, GradientFunction gradient) {
  if (!recording || std::ranges::none_of(inputs, &Tensor::requires_grad)) return y.detach();
  Tensor result = Graph::with_new_node(y);
  Node& node = *Graph::node(result);
  for (const Tensor& input : inputs) node.inputs.push_back(Graph::node(input));
  node.gradient = std::move(gradient);
  node.layer = ProfileSection::current_layer();
  return result;
}

void backward(const Tensor& loss) {
  const Device device = check_floats("backward", {loss});
  if (loss.count() != 1) throw Error("backward: the loss must be a single value, not {}", loss.shape());
  backward(loss, Tensor::full(loss.shape(), 1, DType::float32, device));
}

void backward(const Tensor& y, const Tensor& dy) {
  check_floats("backward", {y, dy});
  check_shape("backward", "the given gradient", dy, y.shape());
  if (!y.requires_grad()) throw Error("backward: the result depends on no parameter, or was computed under NoGrad");
  const NoGrad no_grad;
  Node* root = Graph::node(y).get();
  PendingNodes pending = count_consumers(root);
  pending[root].dy = dy.detach();

  // A node is ready once all of its consumers are done, and so its dy is complete.
  for (std::vector<Node*> ready{root}; !ready.empty();) {
    Node& node = *ready.back();
    ready.pop_back();
    const ProfileSection section(node.layer, ProfilePass::backward);
    Tensor total = std::exchange(pending[&node].dy, {});
    if (node.is_parameter) {
      if (total.defined()) add_to(node.grad, Graph::is_sole_owner(total) ? std::move(total) : total.clone());
      continue;
    }
    Gradients gradients = input_gradients(node, std::move(total));
    for (std::size_t i = 0; i < gradients.size(); ++i) {
      if (!node.inputs[i]) continue;
      Pending& input = pending[node.inputs[i].get()];
      if (gradients[i].defined()) add_to(input.dy, std::move(gradients[i]));
      if (--input.consumers == 0) ready.push_back(node.inputs[i].get());
    }
  }
}

NoGrad::NoGrad() : was_recording_(std::exchange(recording, false)) {}
NoGrad::~NoGrad() { recording = was_recording_; }

Tensor Tensor::as_parameter() const {
  check_floats("as_parameter", {*this});
  Tensor parameter = Graph::with_new_node(contiguous(detach()));
  parameter.node_->is_parameter = true;
  return parameter;
}

bool Tensor::is_parameter() const { return node_ && node_->is_parameter; }

Tensor Tensor::grad() const { return node_ ? node_->grad : Tensor(); }

void Tensor::clear_grad() const {
  if (node_) node_->grad = {};
}

}  // namespace limbic
