#include "limbic/layers/module.h"

#include <algorithm>

#include "limbic/tensor/ops/views.h"

namespace limbic {
namespace {

/// [leading..., channels, outputs] -> [outputs, channels, leading...]
Shape outputs_then_channels(int rank) {
  Shape order{rank - 1, rank - 2};
  for (int axis = 0; axis < rank - 2; ++axis) order = order + Shape{axis};
  return order;
}

/// The live tensor, seen in the order of the file.
Tensor in_stored_order(const Members::Entry& entry) {
  const StoredLayout& layout = entry.layout;
  const Tensor values = entry.tensor->detach();
  return layout.order.rank() == 0 ? values : permute(reshape(values, layout.split), layout.order);
}

Shape stored_shape(const Members::Entry& entry) {
  return entry.layout.order.rank() == 0 ? entry.tensor->shape() : entry.layout.shape;
}

}  // namespace

StoredLayout StoredLayout::dense(const Shape& features, Index outputs) {
  return {features + Shape{outputs}, outputs_then_channels(features.rank() + 1), {outputs, features.count()}};
}

StoredLayout StoredLayout::flattened(const Shape& features) {
  StoredLayout layout = dense(features, 1);
  layout.shape = {features.count()};
  return layout;
}

StoredLayout StoredLayout::convolution(const Shape& weights) {
  const Shape kernel = weights.first(weights.rank() - 2);
  return {weights, outputs_then_channels(weights.rank()), Shape{weights[-1], weights[-2]} + kernel};
}

void Members::parameter(std::string_view name, Tensor& tensor, const StoredLayout& layout) {
  if (!tensor.defined()) return;
  if (!tensor.is_parameter())
    throw Error("\"{}{}\" is declared as a parameter but is none; see as_parameter()", prefix_, name);
  tensors_.push_back({prefix_ + std::string(name), &tensor, true, layout});
}

void Members::buffer(std::string_view name, Tensor& tensor, const StoredLayout& layout) {
  if (tensor.defined()) tensors_.push_back({prefix_ + std::string(name), &tensor, false, layout});
}

void Members::module(std::string_view name, Module& child) {
  const std::size_t outer = prefix_.size();
  if (!name.empty()) prefix_.append(name).append(".");
  modules_.push_back({prefix_.substr(0, prefix_.size() - 1), &child});
  child.declare(*this);
  prefix_.resize(outer);
}

Members Module::members() const {
  Members members;
  members.module("", const_cast<Module&>(*this));  // declare() only lists, and one list serves readers and writers
  return members;
}

std::vector<Tensor> Module::parameters() const {
  const Members all = members();
  std::vector<Tensor> parameters;
  for (const Members::Entry& entry : all.tensors()) {
    const auto is_same = [&](const Tensor& other) { return other.raw_data() == entry.tensor->raw_data(); };
    if (entry.is_parameter && std::ranges::none_of(parameters, is_same)) parameters.push_back(*entry.tensor);
  }
  return parameters;
}

Index Module::parameter_count() const {
  Index count = 0;
  for (const Tensor& parameter : parameters()) count += parameter.count();
  return count;
}

NamedTensors Module::state() const {
  const Members all = members();
  NamedTensors state;
  for (const Members::Entry& entry : all.tensors()) {
    const Tensor stored = reshape(in_stored_order(entry).clone(), stored_shape(entry)).to(Device::cpu);
    if (!state.emplace(entry.name, stored).second) throw Error("two tensors are named \"{}\"", entry.name);
  }
  return state;
}

void Module::load_state(const NamedTensors& state) {
  const Members all = members();
  for (const Members::Entry& entry : all.tensors()) {
    const auto stored = state.find(entry.name);
    if (stored == state.end()) throw Error("tensor \"{}\" is missing", entry.name);
    if (stored->second.shape() != stored_shape(entry) || stored->second.dtype() != entry.tensor->dtype()) {
      throw Error("tensor \"{}\" is {} {} but the network needs {} {}", entry.name, stored->second.shape(),
                  name_of(stored->second.dtype()), stored_shape(entry), name_of(entry.tensor->dtype()));
    }
  }
  for (const auto& [name, tensor] : state) {
    if (std::ranges::find(all.tensors(), name, &Members::Entry::name) == all.tensors().end()) {
      throw Error("tensor \"{}\" has no place in the network", name);
    }
  }
  for (const Members::Entry& entry : all.tensors()) {
    const Tensor live = in_stored_order(entry);
    live.assign(reshape(state.at(entry.name).detach(), live.shape()));
  }
}

void Module::move_to(Device device) {
  const Members all = members();
  std::map<const void*, Tensor> moved;  // a tensor that two layers share stays shared
  std::vector<Tensor> originals;        // keeps those addresses from being used again meanwhile
  for (const Members::Entry& entry : all.tensors()) {
    Tensor& tensor = *entry.tensor;
    if (tensor.device() == device) continue;
    originals.push_back(tensor);
    Tensor& copy = moved[tensor.raw_data()];
    if (!copy.defined()) copy = entry.is_parameter ? tensor.to(device).as_parameter() : tensor.to(device);
    tensor = copy;
  }
}

}  // namespace limbic
