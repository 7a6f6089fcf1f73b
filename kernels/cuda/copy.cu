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

__global__ void copy_words(uint4* to, const uint4* from, Index count) {
  for_each_index(count, [&](Index i) { to[i] = from[i]; });
}

template <class T>
__global__ void fill_values(T* to, Index count, T value) {
  for_each_index(count, [&](Index i) { to[i] = value; });
}

__global__ void add_one(std::int32_t* counter) { ++*counter; }

}  // namespace
}  // namespace cuda

void run(OnCuda, const Copy& copy) {
  const LoopNest& loops = copy.loops;
  const Index bytes = loops.count * size_of(copy.to_type);
  const bool is_plain =
      copy.to_type == copy.from_type && loops.rank == 1 && loops.strides[0][0] == 1 && loops.strides[0][1] == 1;
  if (is_plain && cuda::is_aligned(16, copy.to, copy.from) && bytes % 16 == 0) {
    return cuda::launch_grid("copy", cuda::copy_words, cuda::grid_for(bytes / 16), static_cast<uint4*>(copy.to),
                             static_cast<const uint4*>(copy.from), bytes / 16);
  }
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
