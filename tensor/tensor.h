#pragma once

#include <memory>
#include <span>
#include <vector>

#include "limbic/kernels/dtype.h"
#include "limbic/kernels/launch.h"
#include "limbic/tensor/shape.h"

namespace limbic {

class Storage;
struct Node;

/// An N-dimensional view of values on a device. Copying a Tensor copies the view and shares the values; ops return new
/// tensors and leave their inputs alone. A default-constructed Tensor is undefined, and stands for "none".
class Tensor {
 public:
  Tensor() = default;

  /// Uninitialised values.
  static Tensor empty(const Shape& shape, DType dtype = DType::float32, Device device = Device::cpu);
  static Tensor full(const Shape& shape, double value, DType dtype = DType::float32, Device device = Device::cpu);
  static Tensor zeros(const Shape& shape, DType dtype = DType::float32, Device device = Device::cpu) {
    return full(shape, 0, dtype, device);
  }
  /// A copy of the values, last axis fastest: Tensor::from({2, 2}, {1, 2, 3, 4}).
  template <Element T = float>
  static Tensor from(const Shape& shape, const std::vector<T>& values, Device device = Device::cpu) {
    return from_bytes(shape, dtype_of<T>, std::as_bytes(std::span(values)), device);
  }
  static Tensor from_bytes(const Shape& shape, DType dtype, std::span<const std::byte> bytes,
                           Device device = Device::cpu);

  bool defined() const { return storage_ != nullptr; }
  const Shape& shape() const { return shape_; }
  /// The distance, in elements, between neighbours along each axis.
  const Shape& strides() const { return strides_; }
  int rank() const { return shape_.rank(); }
  Index size(int axis) const { return shape_[shape_.axis(axis, "size")]; }
  Index count() const { return shape_.count(); }
  DType dtype() const { return dtype_; }
  Device device() const;
  bool is_contiguous() const;

  /// The address of the first element on the device, or null if undefined. Throws if T is not the element type.
  template <Element T = float>
  T* data() const {
    return static_cast<T*>(typed_data(dtype_of<T>));
  }
  void* raw_data() const;

  /// The values, copied to the host with the last axis fastest.
  template <Element T = float>
  std::vector<T> to_vector() const {
    std::vector<T> values(count());
    copy_to_host(dtype_of<T>, values.data());
    return values;
  }
  /// The value of a tensor with one element, of any type.
  double item() const;

  /// The same values on a device, outside any graph; not copied if they are there already.
  Tensor to(Device device) const;
  /// A contiguous copy with memory of its own, outside any graph.
  Tensor clone() const;
  /// Overwrites the values in place with `source`, broadcast and converted. Autograd does not see this.
  void assign(const Tensor& source) const;
  /// The same memory under another shape, outside any graph. `offset` is in elements, from this view's first.
  Tensor view(const Shape& shape, const Shape& strides, Index offset = 0) const;

  /// A tensor with these values whose gradient backward() collects.
  Tensor as_parameter() const;
  /// The same values, cut off from the graph.
  Tensor detach() const { return view(shape_, strides_); }
  bool is_parameter() const;
  /// Whether it is a parameter or was computed from one.
  bool requires_grad() const { return node_ != nullptr; }
  /// The sum of a parameter's gradients since clear_grad(); undefined if there were none.
  Tensor grad() const;
  void clear_grad() const;

 private:
  friend class Graph;

  void* typed_data(DType dtype) const;
  void copy_to_host(DType dtype, void* destination) const;

  std::shared_ptr<Storage> storage_;
  std::shared_ptr<Node> node_;
  Shape shape_;
  Shape strides_;
  Index offset_ = 0;
  DType dtype_ = DType::float32;
};

}  // namespace limbic
