#pragma once

/// Marks a function in a kernel's header that GPU threads call too. A constexpr function needs no mark.
#ifdef __CUDACC__
#define LIMBIC_HOST_AND_DEVICE __host__ __device__
#else
#define LIMBIC_HOST_AND_DEVICE
#endif
