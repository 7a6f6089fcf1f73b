#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "limbic/tensor/safetensors.h"

namespace limbic {

class Module;

/// How a tensor is arranged in a file, which is PyTorch's way: read as `split`, with the axes put in `order`, and
/// stored as `shape`. The default stores it as it is.
struct StoredLayout {
  Shape split, order, shape;

  /// For weights [inputs, outputs] whose inputs are the flattened `features`, channels last. PyTorch keeps
  /// [outputs, inputs], and flattens channels first.
  static StoredLayout dense(const Shape& features, Index outputs);
  /// For one value for each of the flattened `features`.
  static StoredLayout flattened(const Shape& features);
  /// For weights [kernel..., channels, filters]. PyTorch keeps [filters, channels, kernel...].
  static StoredLayout convolution(const Shape& weights);
};

/// The tensors and modules below a module, under dotted names such as "encoder.0.weight".
class Members {
 public:
  struct Entry {
    std::string name;
    Tensor* tensor;
    bool is_parameter;
    StoredLayout layout;
  };
  struct NamedModule {
    std::string name;
    const Module* module;
  };

  /// A tensor that is trained. An undefined one is skipped.
  void parameter(std::string_view name, Tensor& tensor, const StoredLayout& layout = {});
  /// A tensor that is saved but not trained.
  void buffer(std::string_view name, Tensor& tensor, const StoredLayout& layout = {});
  /// A module inside this one. With an empty name, its members count as this one's own.
  void module(std::string_view name, Module& child);

  const std::vector<Entry>& tensors() const { return tensors_; }
  const std::vector<NamedModule>& modules() const { return modules_; }

 private:
  std::string prefix_;
  std::vector<Entry> tensors_;
  std::vector<NamedModule> modules_;
};

/// Something that owns parameters. A subclass names them once, in declare(), and all the rest follows from that.
class Module {
 public:
  Module() = default;
  Module(Module&&) = default;
  Module& operator=(Module&&) = default;
  virtual ~Module() = default;

  Members members() const;
  std::vector<Tensor> parameters() const;
  Index parameter_count() const;

  /// A copy of the parameters and buffers on the CPU, with PyTorch's names and layouts.
  NamedTensors state() const;
  /// The opposite of state(). If a tensor is missing, left over or of another shape, it throws and changes nothing.
  void load_state(const NamedTensors& state);

  /// Moves the parameters and buffers. Make the optimiser afterwards.
  void move_to(Device device);

 protected:
  friend class Members;
  virtual void declare(Members& /*members*/) {}
};

}  // namespace limbic
