#include "limbic/tensor/ops/matmul.h"

#include "limbic/kernels/error.h"
#include "limbic/kernels/gemm.h"
#include "limbic/tensor/autograd.h"
#include "limbic/tensor/operands.h"
#include "limbic/tensor/ops/map.h"
#include "limbic/tensor/ops/reduce.h"
#include "limbic/tensor/ops/views.h"

namespace limbic {
namespace {

kernels::Matrix as_matrix(const Tensor& x) {
  return {x.data(), x.strides()[-2], x.strides()[-1], x.rank() == 3 ? x.strides()[0] : 0};
}

/// Two matrices, or two batches of as many, outside any graph.
Tensor multiply(const Tensor& a, const Tensor& b, const Tensor& bias = {}, bool rectify = false) {
  const Shape shape = a.shape().with(-1, b.size(-1));
  if (a.size(-1) == 0) return Tensor::zeros(shape, DType::float32, a.device());
  Tensor c = empty_beside(a, shape);
  launch(a.device(), kernels::Gemm{a.size(-2), b.size(-1), a.size(-1), as_matrix(a), as_matrix(b), c.data(),
                                   bias.data(), rectify, a.rank() == 3 ? a.size(0) : 1});
  return c;
}

/// y = a b + bias;  da = dy b^T,  db = a^T dy,  dbias = the sum of dy's rows
Tensor product(const Tensor& a, const Tensor& b, const Tensor& bias = {}, bool rectify = false) {
  const Tensor y = multiply(a, b, bias, rectify);
  return record(y, {a, b, bias}, [a, b, bias, rectified = rectify ? y : Tensor()](const Tensor& dy) {
    const Tensor dz = rectified.defined() ? map("relu", Function::relu_gradient, dy, rectified) : dy;
    return Gradients{a.requires_grad() ? multiply(dz, transpose(b)) : Tensor(),
                     b.requires_grad() ? multiply(transpose(a), dz) : Tensor(),
                     bias.requires_grad() ? sum(dz, 0) : Tensor()};
  });
}

/// All of x's leading axes are rows of one product.
Tensor product_of_rows(const Tensor& x, const Tensor& weights, const Tensor& bias = {}, bool rectify = false) {
  if (x.rank() == 2) return product(x, weights, bias, rectify);
  const Shape leading = x.shape().first(x.rank() - 1);
  const Tensor rows = reshape(x, {leading.count(), x.size(-1)});
  return reshape(product(rows, weights, bias, rectify), leading + Shape{weights.size(1)});
}

Tensor checked_linear(const Tensor& x, const Tensor& weights, const Tensor& bias, bool rectify) {
  check_floats("linear", {x, weights}, {bias});
  if (weights.rank() != 2 || weights.size(0) == 0) {
    throw Error("linear: the weights are {} but must be [inputs, outputs]", weights.shape());
  }
  if (x.rank() == 0 || x.size(-1) != weights.size(0)) {
    throw Error("linear: input is {} but the weights {} expect {} values in its last axis", x.shape(), weights.shape(),
                weights.size(0));
  }
  check_shape("linear", "the bias", bias, {weights.size(1)});
  return product_of_rows(x, weights, contiguous(bias), rectify);
}

}  // namespace

Tensor matmul(const Tensor& a, const Tensor& b) {
  check_floats("matmul", {a, b});
  if (a.rank() == 0 || b.rank() == 0 || a.size(-1) != b.size(b.rank() == 1 ? 0 : -2)) {
    throw Error("matmul: cannot multiply {} by {}: the first's columns must match the second's rows", a.shape(),
                b.shape());
  }
  if (b.rank() == 1) return reshape(matmul(a, unsqueeze(b, 1)), a.shape().first(a.rank() - 1));
  if (b.rank() == 2) return product_of_rows(a, b);
  if (a.rank() == 1) return reshape(matmul(unsqueeze(a, 0), b), b.shape().without(b.rank() - 2));

  const Shape batch = broadcast_shapes(a.shape().first(a.rank() - 2), b.shape().first(b.rank() - 2),
                                       fmt::format("matmul of {} by {}", a.shape(), b.shape()));
  const auto as_batch = [&](const Tensor& x) {
    const Shape matrix = x.shape().from(x.rank() - 2);
    const Tensor stretched = broadcast_to(x, batch + matrix);
    return batch.rank() == 1 ? stretched : reshape(stretched, Shape{batch.count()} + matrix);
  };
  return reshape(product(as_batch(a), as_batch(b)), batch + Shape{a.size(-2), b.size(-1)});
}

Tensor linear(const Tensor& x, const Tensor& weights, const Tensor& bias) {
  return checked_linear(x, weights, bias, false);
}

Tensor linear_relu(const Tensor& x, const Tensor& weights, const Tensor& bias) {
  return checked_linear(x, weights, bias, true);
}

}  // namespace limbic
