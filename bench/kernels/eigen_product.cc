#include <Eigen/Core>

#include "bench/kernels/peers.h"

namespace limbic::bench {
namespace {

template <int Order>
using Factor = Eigen::Map<const Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Order>, 0, Eigen::OuterStride<>>;

template <int Order>
Factor<Order> factor(const kernels::Matrix& matrix, Index rows, Index columns) {
  return {matrix.data, rows, columns, Order == Eigen::RowMajor ? matrix.row_stride : matrix.column_stride};
}

template <int OrderOfA, int OrderOfB>
void multiply(const kernels::Gemm& gemm) {
  Eigen::Map<Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>> c(gemm.c, gemm.rows, gemm.columns);
  c.noalias() = factor<OrderOfA>(gemm.a, gemm.rows, gemm.depth) * factor<OrderOfB>(gemm.b, gemm.depth, gemm.columns);
}

}  // namespace

void eigen_multiply(const kernels::Gemm& gemm) {
  if (gemm.a.column_stride != 1) return multiply<Eigen::ColMajor, Eigen::RowMajor>(gemm);
  if (gemm.b.column_stride != 1) return multiply<Eigen::RowMajor, Eigen::ColMajor>(gemm);
  multiply<Eigen::RowMajor, Eigen::RowMajor>(gemm);
}

}  // namespace limbic::bench
