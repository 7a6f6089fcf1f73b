#include "limbic/kernels/reduce.h"

#include <bit>
#include <limits>

#include "limbic/kernels/cuda/grid.cuh"
#include "limbic/kernels/cuda/lanes.cuh"

namespace limbic::kernels {
namespace cuda {
namespace {

/// A team of threads computes each output. Neighbouring threads must read neighbouring values, so they are members of
/// one team if the reduced axis is innermost, and else of different teams.
struct Teams {
  Teams(Index output_count, Index length, Index inner) : outputs(output_count) {
    const bool side_by_side = inner < 8;
    // Larger teams while each member has four values to read and the GPU has threads to spare.
    const Index spare = std::max<Index>(Index{2048} * properties().multiprocessors / outputs, side_by_side ? 8 : 1);
    const Index wanted = std::clamp<Index>(std::min(length / 4, spare), 1, side_by_side ? block_size : block_size / 8);
    size = static_cast<int>(std::bit_floor<std::uint64_t>(wanted));
    spacing = side_by_side ? 1 : block_size / size;
  }

  Index blocks() const { return ceil_div(outputs, block_size / size); }
  __device__ int member() const { return threadIdx.x / spacing % size; }
  __device__ Index output() const {
    return Index{blockIdx.x} * (block_size / size) + (spacing == 1 ? threadIdx.x / size : threadIdx.x % spacing);
  }

  /// Member 0 gets the whole team's result.
  template <class T, class Combine>
  __device__ T gather(T value, const Combine& combine) const {
    T* const shared = shared_memory<T>() + threadIdx.x;
    for (int half = size / 2; half > 0; half /= 2) {
      if (member() >= half && member() < 2 * half) *shared = value;
      __syncthreads();
      if (member() < half) value = combine(value, shared[half * spacing]);
    }
    return value;
  }

  Index outputs;
  int size;     ///< a power of two
  int spacing;  ///< between a team's members
};

/// The axis is cut into gridDim.y pieces; y is [outer, pieces, inner].
__global__ void reduce_pieces(const Reduce reduce, const Teams teams, Index piece_length) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const Reduction kind = reduce.reduction;
  const auto combine = [kind](float a, float b) {
    return kind == Reduction::sum ? a + b : kind == Reduction::max ? maximum(a, b) : minimum(a, b);
  };
  const bool has_output = teams.output() < teams.outputs;
  const Index o = teams.output() / reduce.inner;
  const Index i = teams.output() % reduce.inner;
  const Index first = blockIdx.y * piece_length;
  const Index end = has_output ? std::min(first + piece_length, reduce.length) : 0;
  float y = kind == Reduction::sum ? 0 : kind == Reduction::max ? -infinity : infinity;
#pragma unroll 4
  for (Index n = first + teams.member(); n < end; n += teams.size) {
    y = combine(y, reduce.x[(o * reduce.length + n) * reduce.inner + i]);
  }
  y = teams.gather(y, combine);
  if (has_output && teams.member() == 0) reduce.y[(o * gridDim.y + blockIdx.y) * reduce.inner + i] = y;
}

struct Candidate {
  float value;
  std::int32_t position;
};

__global__ void find_largest(const ArgMax argmax, const Teams teams) {
  const auto better = [](Candidate a, Candidate b) {
    return b.value > a.value || (b.value == a.value && b.position < a.position) ? b : a;
  };
  const Index output = std::min(teams.output(), teams.outputs - 1);
  const float* x = argmax.x + output / argmax.inner * argmax.length * argmax.inner + output % argmax.inner;
  Candidate best{x[0], 0};
  for (Index n = teams.member(); n < argmax.length; n += teams.size) {
    best = better(best, {x[n * argmax.inner], static_cast<std::int32_t>(n)});
  }
  best = teams.gather(best, better);
  if (teams.output() == output && teams.member() == 0) argmax.position[output] = best.position;
}

void launch_pieces(const Reduce& reduce, const Teams& teams, Index pieces) {
  launch_grid("reduce", reduce_pieces, {{teams.blocks(), pieces}, block_size, block_size * sizeof(float)}, reduce,
              teams, ceil_div(reduce.length, pieces));
}

}  // namespace
}  // namespace cuda

/// A long axis with few outputs would leave most of the GPU idle, so it is reduced in pieces, and then those.
void run(OnCuda, const Reduce& reduce) {
  const Index outputs = reduce.outer * reduce.inner;
  if (outputs == 0) return;
  const cuda::Teams teams(outputs, reduce.length, reduce.inner);
  const Index pieces =
      std::min(reduce.length / (32 * teams.size), 4 * cuda::properties().multiprocessors / teams.blocks());
  if (pieces < 2) return cuda::launch_pieces(reduce, teams, 1);
  const cuda::Workspace<float> partial(outputs * pieces);
  cuda::launch_pieces({reduce.reduction, reduce.outer, reduce.length, reduce.inner, reduce.x, partial.data()}, teams,
                      pieces);
  cuda::launch_pieces({reduce.reduction, reduce.outer, pieces, reduce.inner, partial.data(), reduce.y},
                      {outputs, pieces, reduce.inner}, 1);
}

void run(OnCuda, const ArgMax& argmax) {
  if (argmax.outer * argmax.inner == 0) return;
  const cuda::Teams teams(argmax.outer * argmax.inner, argmax.length, argmax.inner);
  cuda::launch_grid("argmax", cuda::find_largest,
                    {teams.blocks(), cuda::block_size, cuda::block_size * sizeof(cuda::Candidate)}, argmax, teams);
}

}  // namespace limbic::kernels
