#pragma once

#include "limbic/kernels/index.h"
#include "limbic/kernels/launch.h"

namespace limbic::kernels {

/// A read-only matrix, or a batch of them, with any strides: a transpose is the same memory with two strides swapped.
struct Matrix {
  const float* data;
  Index row_stride;
  Index column_stride = 1;
  Index batch_stride = 0;

  constexpr const float* at(Index row, Index column) const { return data + row * row_stride + column * column_stride; }
  constexpr Matrix block(Index row, Index column) const { return {at(row, column), row_stride, column_stride}; }
  constexpr Matrix item(Index n) const { return {data + n * batch_stride, row_stride, column_stride}; }
  constexpr Matrix transposed() const { return {data, column_stride, row_stride, batch_stride}; }
};

/// c = a b + bias, then ReLU if asked; for each item of the batch. The depth is at least 1.
struct Gemm {
  Index rows, columns, depth;
  Matrix a;                     ///< [rows, depth]
  Matrix b;                     ///< [depth, columns]
  float* c;                     ///< [batch, rows, columns], contiguous
  const float* bias = nullptr;  ///< [columns], or null
  bool relu = false;
  Index batch = 1;
};
void run(OnReference, const Gemm& gemm);
void run(OnCpu, const Gemm& gemm);
void run(OnCuda, const Gemm& gemm);
Work work_of(const Gemm& gemm);

}  // namespace limbic::kernels
