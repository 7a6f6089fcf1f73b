#include "limbic/kernels/softmax.h"

#include <algorithm>
#include <cmath>

#include "limbic/kernels/error.h"

namespace limbic::kernels {

void run(OnReference, const LogSoftmax& softmax) {
  for (Index row = 0; row < softmax.rows; ++row) {
    const float* x = softmax.x + row * softmax.length;
    const double largest = *std::max_element(x, x + softmax.length);
    double sum = 0;
    for (Index i = 0; i < softmax.length; ++i) sum += std::exp(x[i] - largest);
    for (Index i = 0; i < softmax.length; ++i) softmax.y[row * softmax.length + i] = x[i] - largest - std::log(sum);
  }
}

void run(OnHost, const CrossEntropy& entropy) {
  const auto weight = [&](Index row) -> double {
    return entropy.class_weights != nullptr ? entropy.class_weights[entropy.labels[row]] : 1;
  };
  double total_weight = 0;
  for (Index row = 0; row < entropy.rows; ++row) {
    if (entropy.labels[row] < 0 || entropy.labels[row] >= entropy.classes) {
      throw Error("cross_entropy: row {} has label {} but the classes are 0 to {}", row, entropy.labels[row],
                  entropy.classes - 1);
    }
    total_weight += weight(row);
  }
  double loss = 0;
  for (Index row = 0; row < entropy.rows; ++row) {
    const double share = total_weight != 0 ? weight(row) / total_weight : 0;
    const float* log_p = entropy.log_p + row * entropy.classes;
    loss -= share * log_p[entropy.labels[row]];
    for (Index c = 0; entropy.dlogits != nullptr && c < entropy.classes; ++c) {
      entropy.dlogits[row * entropy.classes + c] =
          share * (std::exp(log_p[c]) - (c == entropy.labels[row] ? 1.0 : 0.0));
    }
  }
  *entropy.loss = loss;
}

}  // namespace limbic::kernels
