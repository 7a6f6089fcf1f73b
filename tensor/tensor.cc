#include "limbic/tensor/tensor.h"

#include <cstring>

#include "limbic/kernels/copy.h"
#include "limbic/kernels/error.h"
#include "limbic/tensor/operands.h"
#include "limbic/tensor/storage.h"

namespace limbic {
namespace {

/// At most one of the two devices is the GPU.
void copy_bytes(void* to, Device to_device, const void* from, Device from_device, std::size_t bytes) {
  if (bytes == 0) return;
  if (to_device == Device::cuda) return kernels::cuda::upload(to, from, bytes);
  if (from_device == Device::cuda) return kernels::cuda::download(to, from, bytes);
  std::memcpy(to, from, bytes);
}

}  // namespace

Tensor Tensor::empty(const Shape& shape, DType dtype, Device device) {
  Tensor tensor;
  tensor.storage_ = std::make_shared<Storage>(shape.count() * size_of(dtype), device);
  tensor.shape_ = shape;
  tensor.strides_ = contiguous_strides(shape);
  tensor.dtype_ = dtype;
  return tensor;
}

Tensor Tensor::full(const Shape& shape, double value, DType dtype, Device device) {
  Tensor tensor = empty(shape, dtype, device);
  launch(device, kernels::Fill{tensor.raw_data(), dtype, tensor.count(), value});
  return tensor;
}

Tensor Tensor::from_bytes(const Shape& shape, DType dtype, std::span<const std::byte> bytes, Device device) {
  if (std::ssize(bytes) != shape.count() * size_of(dtype)) {
    throw Error("tensor: shape {} needs {} values but got {}", shape, shape.count(), bytes.size() / size_of(dtype));
  }
  Tensor tensor = empty(shape, dtype, device);
  copy_bytes(tensor.raw_data(), device, bytes.data(), Device::cpu, bytes.size());
  return tensor;
}

Device Tensor::device() const {
  if (!defined()) throw Error("the tensor is undefined");
  return storage_->device();
}

bool Tensor::is_contiguous() const {
  Index stride = 1;
  for (int axis = rank() - 1; axis >= 0; --axis) {
    if (shape_[axis] != 1 && strides_[axis] != stride) return count() == 0;
    stride *= shape_[axis];
  }
  return true;
}

void* Tensor::raw_data() const {
  return defined() ? static_cast<std::byte*>(storage_->data()) + offset_ * size_of(dtype_) : nullptr;
}

void* Tensor::typed_data(DType dtype) const {
  if (defined() && dtype != dtype_) throw Error("tensor {} holds {}, not {}", shape_, name_of(dtype_), name_of(dtype));
  return raw_data();
}

void Tensor::copy_to_host(DType dtype, void* destination) const {
  const Tensor values = is_contiguous() ? *this : clone();
  copy_bytes(destination, Device::cpu, values.typed_data(dtype), device(), count() * size_of(dtype));
}

double Tensor::item() const {
  if (count() != 1) throw Error("item: shape {} holds {} values, not one", shape_, count());
  double value = 0;
  with_element_type(dtype_, [&]<class T>(T) { value = to_vector<T>()[0]; });
  return value;
}

Tensor Tensor::to(Device device) const {
  if (device == this->device()) return detach();
  const Tensor source = is_contiguous() ? *this : clone();
  Tensor copy = empty(shape_, dtype_, device);
  copy_bytes(copy.raw_data(), device, source.raw_data(), source.device(), count() * size_of(dtype_));
  return copy;
}

Tensor Tensor::clone() const {
  Tensor copy = empty(shape_, dtype_, device());
  copy.assign(*this);
  return copy;
}

void Tensor::assign(const Tensor& source) const {
  if (broadcast_shapes(shape_, source.shape(), "assign") != shape_) {
    throw Error("assign: the source {} does not fit into {}", source.shape(), shape_);
  }
  // The source is copied first if writing could change it.
  const Tensor from = source.storage_ == storage_ ? source.clone() : source.to(device());
  const Shape from_strides = broadcast_strides(from, shape_);
  const Index* const strides[] = {strides_.begin(), from_strides.begin()};
  launch(device(), kernels::Copy{{shape_, strides}, raw_data(), dtype_, from.raw_data(), from.dtype()});
}

Tensor Tensor::view(const Shape& shape, const Shape& strides, Index offset) const {
  if (!defined()) return {};
  Tensor result;
  result.storage_ = storage_;
  result.shape_ = shape;
  result.strides_ = strides;
  result.dtype_ = dtype_;
  if (shape.count() == 0 && strides.rank() == shape.rank()) return result;
  result.offset_ = offset_ + offset;
  Index last = result.offset_;
  bool valid = strides.rank() == shape.rank() && last >= 0;
  for (int axis = 0; valid && axis < shape.rank(); ++axis) {
    valid = strides[axis] >= 0;
    last += (shape[axis] - 1) * strides[axis];
  }
  if (!valid || static_cast<std::size_t>((last + 1) * size_of(dtype_)) > storage_->size()) {
    throw Error("view: shape {} with strides {} at offset {} does not lie inside {}", shape, strides, offset, shape_);
  }
  return result;
}

}  // namespace limbic
