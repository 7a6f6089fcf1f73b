#pragma once

#include "bench/kernels/case_text.h"

// Rows are named "case/pass/code". The code is "plain" (Device::reference), "tuned" (Device::cpu) or a peer.

namespace limbic::bench {

/// Matrix products and convolutions, each gradient on its own and beside the peers.
void add_layer_benchmarks();
/// False if the case is neither "matmul" nor "conv".
bool add_layer_benchmark(CaseText text);

/// The other ops at the networks' sizes and at large ones; then each op's smallest and largest case of the case table.
void add_op_benchmarks();
void add_op_benchmark(CaseText text);

}  // namespace limbic::bench
