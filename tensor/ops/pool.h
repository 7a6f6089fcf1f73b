#pragma once

#include <optional>

#include "limbic/tensor/ops/windows.h"

namespace limbic {

struct PoolOptions {
  Extent size = 2;
  std::optional<Extent> stride;  ///< the size, unless given
  Extent padding = 0;            ///< on each side, less than the size; it counts in neither maximum nor mean
  bool keep_partial = false;     ///< keep a last window that hangs over the end (PyTorch's ceil_mode)
};

/// [batch, length, channels] -> [batch, windows, channels]
Tensor max_pool1d(const Tensor& x, const PoolOptions& options = {});
Tensor average_pool1d(const Tensor& x, const PoolOptions& options = {});

/// [batch, height, width, channels] -> [batch, rows, columns, channels]
Tensor max_pool2d(const Tensor& x, const PoolOptions& options = {});
Tensor average_pool2d(const Tensor& x, const PoolOptions& options = {});

/// [batch, ..., channels] -> [batch, channels]
Tensor global_max_pool(const Tensor& x);
Tensor global_average_pool(const Tensor& x);

/// Where the pool's windows lie on the input: along its height, and along its width.
std::array<kernels::WindowAxis, 2> pool_windows(const Images& input, Extent input_size, const PoolOptions& options);

}  // namespace limbic
