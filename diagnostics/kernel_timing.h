#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "limbic/kernels/index.h"
#include "limbic/kernels/launch.h"

namespace limbic {

/// y [rows, outputs] = x [rows, inputs] weights [inputs, outputs]
struct ProductSize {
  Index rows, inputs, outputs;
};

/// A convolution with a bias. It is 1-D if the height is 1.
struct ConvSize {
  Index batch, height, width, channels, filters;
  Index kernel = 3, stride = 1, padding = 1, groups = 1;
  Index pool = 0;  ///< above 0, ReLU and a max pool of this size follow; it keeps partial windows
};

struct KernelOptions {
  Device device = Device::cpu;
  double seconds = 0.1;  ///< how long to go on timing each kernel
  /// The networks' layers at batch 32, then odd and large ones.
  std::vector<ProductSize> products = {{32, 25344, 64}, {32, 384, 384},  {1600, 512, 384},   {1600, 10816, 64},
                                       {333, 1001, 77}, {512, 512, 512}, {1024, 1024, 1024}, {2048, 2048, 2048}};
  std::vector<ConvSize> convolutions = {{32, 1, 1582, 1, 64, 3, 2, 2, 1, 2},
                                        {1600, 48, 48, 1, 32, 3, 2, 2, 1, 2},
                                        {1600, 13, 13, 32, 64, 3, 2, 2, 1, 2},
                                        {1600, 4, 4, 64, 128, 3, 2, 2, 1, 2},
                                        {32, 48, 48, 32, 32},
                                        {32, 12, 12, 128, 128},
                                        {7, 37, 53, 13, 27, 5, 1, 2},
                                        {32, 28, 28, 96, 96, 3, 1, 1, 96},
                                        {16, 112, 112, 3, 64, 7, 2, 3},
                                        {16, 28, 28, 256, 256}};
};

struct KernelTiming {
  std::string kernel;  ///< "matmul" or "conv"
  std::string pass;    ///< "forward", "dx" or "dweights"
  std::string shape;
  double ms = 0;      ///< the median
  double gflops = 0;  ///< counting every product of the plain formula, also those with padding or a lost pool place

  /// The same job through cuBLAS or cuDNN.
  struct Peer {
    double ms;
    double difference;  ///< the largest, as a share of the largest value
  };
  std::optional<Peer> vendor;  ///< on a GPU, if the library is found
};

/// Times each size's forward pass and its two gradients on random values, and reports each as soon as it is done.
void time_kernels(const KernelOptions& options, const std::function<void(const KernelTiming&)>& report);

}  // namespace limbic
