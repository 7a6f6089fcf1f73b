#pragma once

// The most that this machine does, on all threads and the best SIMD target. Each is measured when first asked for.

namespace limbic::bench {

/// Of multiply-adds in registers.
double peak_flops_per_second();

/// Read and written together, in the fastest of three loops (sum, copy, add in place) over a working set of that many
/// bytes, rounded down to a power of two.
double peak_bytes_per_second(double working_set);

}  // namespace limbic::bench
