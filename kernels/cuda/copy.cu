#include "limbic/kernels/copy.h"

#include "limbic/kernels/cuda/grid.cuh"

namespace limbic::kernels {
namespace cuda {
namespace {

template <class To, class From>
__global__ void copy_values(const __grid_constant__ LoopNest loops, To* to, const From* from) {
  for_each_index(loops.count, [&](Index i) {
    const LoopNest::Offsets at = loops.offsets(i);
    to[at[0]] = convert<To>(from[at[1]]);
  });
}

template <class T>
__global__ void fill_values(T* to, Index count, T value) {
  for_each_index(count, [&](Index i) { to[i] = value; });
}

__global__ void add_one(std::int32_t* counter) { ++*counter; }

}  // namespace
}  // namespace cuda

void run(OnCuda, const Copy& copy) {
  with_element_type(copy.to_type, [&]<class To>(To) {
    with_element_type(copy.from_type, [&]<class From>(From) {
      cuda::launch_grid("copy", cuda::copy_values<To, From>, cuda::grid_for(copy.loops.count), copy.loops,
                        static_cast<To*>(copy.to), static_cast<const From*>(copy.from));
    });
  });
}

void run(OnCuda, const Fill& fill) {
  with_element_type(fill.type, [&]<class T>(T) {
    cuda::launch_grid("fill", cuda::fill_values<T>, cuda::grid_for(fill.count), static_cast<T*>(fill.to), fill.count,
                      convert<T>(fill.value));
  });
}

void run(OnCuda, const Increment& increment) { cuda::launch_grid("increment", cuda::add_one, {}, increment.counter); }

}  // namespace limbic::kernels
