#include "limbic/kernels/cuda/pack.cuh"
#include "limbic/kernels/cuda/recurrent_step.cuh"

// A block loads the recurrent weights into its registers once, and then takes whole sequences through all their steps,
// one sequence after another. Blocks never wait for each other. A product has one row, too few for tensor cores, so it
// is float32 in either precision.
//
// The units are padded to `Size`, and the block has two threads for each. A team of eight threads computes four units:
// each member multiplies an eighth of the vector, so that a value read from shared memory serves four units, and
// shuffles add up the eighths. The first of a unit's two threads is its owner, and keeps its state.

namespace limbic::kernels::cuda {
namespace {

constexpr int team_size = 8;

/// Two lanes `distance` apart each have a part of a and of b. The lower one gets the sum of a, the upper one that of b.
__device__ __forceinline__ float trade(float a, float b, int distance) {
  const bool upper = (threadIdx.x & distance) != 0;
  return (upper ? b : a) + __shfl_xor_sync(all_lanes, upper ? a : b, distance);
}

/// From each member's parts of the team's four sums, the sum for this thread's unit.
__device__ __forceinline__ float own_sum(const Quad& parts) {
  const float half = trade(trade(parts[0], parts[2], 4), trade(parts[1], parts[3], 4), 2);
  return half + __shfl_xor_sync(all_lanes, half, 1);
}

/// The block's products with U or, if `Transposed`, with the transpose of each gate's part of U.
template <Cell cell, int Size, bool Transposed>
class Products {
  static constexpr int gates = gate_count(cell);
  static constexpr int tiles = Size / (4 * team_size);  // of 4 x 4 weights, for a thread and a gate
  static constexpr int quads = gates * tiles * 4;
  // Of a thread's 255 registers a GRU can spare 192 and an LSTM 168. What is left over lies in shared memory.
  static constexpr int quads_in_registers = std::min(quads, (cell == Cell::lstm ? 176 : 192) / 4);
  static constexpr int vector_floats = 2 * gates * Size;

 public:
  static constexpr int threads = 2 * Size;
  static constexpr Index shared_bytes = (vector_floats + 4 * (quads - quads_in_registers) * threads) * sizeof(float);

  /// `weights` is [Size, gates, Size], in aligned quads.
  __device__ __forceinline__ explicit Products(const float* weights) {
    const int team_unit = threadIdx.x / team_size * 4;
#pragma unroll
    for (int g = gates - 1; g >= 0; --g) {  // those for shared memory first, while there are registers to pass through
#pragma unroll
      for (int i = 0; i < 4 * tiles; ++i) {
        const int row = (Transposed ? team_unit : first_input(i / 4)) + i % 4;
        const int column = Transposed ? first_input(i / 4) : team_unit;
        tile_row(g, i) = Quad::at(weights + (row * gates + g) * Size + column);
      }
    }
  }

  /// Gives `count` values of each unit to the whole block, as the vectors for the next products. Two sets of vectors
  /// take turns, so one barrier is enough: whoever writes a set has passed a barrier since the last read of it.
  __device__ __forceinline__ void share(const float* values, int count = 1) {
    turn_ = gates * Size - turn_;
#pragma unroll
    for (int v = 0; v < count; ++v) {
      if (threadIdx.x % 2 == 0) shared_memory()[turn_ + v * Size + threadIdx.x / 2] = values[v];
    }
    __syncthreads();
  }

  /// `parts` plus this thread's part of a shared vector times a gate's weights.
  __device__ __forceinline__ Quad multiply(int vector, int gate, Quad parts = {}) {
#pragma unroll
    for (int tile = 0; tile < tiles; ++tile) {
      const Quad x = Quad::at(shared_memory() + turn_ + vector * Size + first_input(tile));
#pragma unroll
      for (int row = 0; row < 4; ++row) {
        const Quad w = tile_row(gate, 4 * tile + row);
#pragma unroll
        for (int column = 0; column < 4; ++column) {
          parts[Transposed ? row : column] += x[Transposed ? column : row] * w[column];
        }
      }
    }
    return parts;
  }

 private:
  /// A team reads 32 neighbouring values at a time: one from each bank of shared memory.
  static __device__ __forceinline__ int first_input(int tile) {
    return 4 * (tile * team_size + threadIdx.x % team_size);
  }

  /// Callers' loops are unrolled, so the choice is made when compiling.
  __device__ __forceinline__ Quad& tile_row(int gate, int i) {
    const int quad = gate * 4 * tiles + i;
    if (quad < quads_in_registers) return registers_[quad];
    return Quad::at(shared_memory() + vector_floats + 4 * ((quad - quads_in_registers) * threads + threadIdx.x));
  }

  Quad registers_[quads_in_registers];
  int turn_ = 0;
};

template <Cell cell, int Size>
__global__ void __launch_bounds__(2 * Size, 1) take_all_steps(const Recurrence k, const Fault bad_length) {
  constexpr int direct = direct_gate_count(cell);
  Products<cell, Size, false> products(k.weights);
  const int unit = threadIdx.x / 2;
  const bool owner = threadIdx.x % 2 == 0 && unit < k.units;
  float bias[gate_count(cell)];
#pragma unroll
  for (int g = 0; g < gate_count(cell); ++g) bias[g] = owner && k.bias != nullptr ? k.bias[g * k.units + unit] : 0;

  for (Index row = blockIdx.x; row < k.sequences.batch; row += gridDim.x) {
    const Sequence sequence(k.sequences, row, bad_length);
    float h = owner ? k.h[row * k.units + unit] : 0;
    float c = owner && cell == Cell::lstm ? k.c[row * k.units + unit] : 0;
    for (int n = 0; n < sequence.length; ++n) {
      Step<cell> step;
      if (owner) step.read(k, sequence.position(n), unit);
      products.share(&h);
      float from_h[direct];
#pragma unroll
      for (int g = 0; g < direct; ++g) from_h[g] = own_sum(products.multiply(0, g)) + bias[g];
      if constexpr (cell == Cell::gru) {
        const float rh = owner ? step.take(k, from_h, h, c) : 0;
        products.share(&rh);
        const float from_rh = own_sum(products.multiply(0, 2)) + bias[2];
        if (owner) h = step.finish(k, from_rh, h);
      } else {
        if (owner) h = step.take(k, from_h, h, c);
      }
    }
    if (!owner) continue;
    k.h[row * k.units + unit] = h;
    if (cell == Cell::lstm) k.c[row * k.units + unit] = c;
    for (Index n = sequence.length; n < k.sequences.steps; ++n) clear(k, row * k.sequences.steps + n, unit);
  }
}

template <Cell cell, int Size>
__global__ void __launch_bounds__(2 * Size, 1) take_all_steps_back(const RecurrenceGradient k, const Fault bad_length) {
  constexpr int direct = direct_gate_count(cell);
  Products<cell, Size, true> products(k.weights);
  const int unit = threadIdx.x / 2;
  const bool owner = threadIdx.x % 2 == 0 && unit < k.units;

  for (Index row = blockIdx.x; row < k.sequences.batch; row += gridDim.x) {
    const Sequence sequence(k.sequences, row, bad_length);
    float dh = owner ? k.dh[row * k.units + unit] : 0;
    float dc = owner && cell == Cell::lstm ? k.dc[row * k.units + unit] : 0;
    StepBack<cell> step;
    if (owner && sequence.length > 0) step.read(k, sequence.position(sequence.length - 1), unit);
    for (int n = sequence.length - 1; n >= 0; --n) {
      float d[gate_count(cell)] = {};
      if (owner) step.take(k, dh, dc, d);
      if constexpr (cell == Cell::gru) {
        products.share(&d[2]);
        const float drh = own_sum(products.multiply(0, 2));
        if (owner) d[0] = step.finish(k, drh, dh);
      }
      if (owner && n > 0) step.read(k, sequence.position(n - 1), unit);
      products.share(d, direct);
      Quad parts{};
#pragma unroll
      for (int g = direct - 1; g >= 0; --g) parts = products.multiply(g, g, parts);  // upwards, an LSTM would spill
      dh += own_sum(parts);
    }
    if (!owner) continue;
    k.dh[row * k.units + unit] = dh;
    if (cell == Cell::lstm) k.dc[row * k.units + unit] = dc;
    for (Index n = sequence.length; n < k.sequences.steps; ++n) clear(k, row * k.sequences.steps + n, unit);
  }
}

/// [units, gates, units] -> [size, gates, size], with zeros
__global__ void pad_weights(const float* weights, Index units, Index gates, Index size, float* padded) {
  for_each_index(size * gates * size, [&](Index i) {
    const Index row_and_gate = i / size;
    const Index column = i % size;
    padded[i] = row_and_gate < units * gates && column < units ? weights[row_and_gate * units + column] : 0;
  });
}

template <Cell cell, int Size, class Kernel>
bool run_if_it_fits(Kernel k, const Fault& bad_length) {
  constexpr bool back = std::is_same_v<Kernel, RecurrenceGradient>;
  using Layout = Products<cell, Size, back>;
  const Properties gpu = properties();
  if (k.units > Size || Layout::shared_bytes > gpu.shared_bytes) return false;

  constexpr Index count = Size * gate_count(cell) * Size;
  const Workspace<float> padded(count);
  if (k.units < Size || !starts_pack<4>(k.weights)) {
    launch_grid("pad recurrent weights", pad_weights, grid_for(count), k.weights, k.units, gate_count(cell), Size,
                padded.data());
    k.weights = padded.data();
  }
  const Index resident = Index{gpu.multiprocessors} * (Size == 128 ? 1 : 4);  // as many blocks as have registers
  const Grid grid{std::min(k.sequences.batch, resident), Layout::threads, Layout::shared_bytes};
  if constexpr (back) {
    launch_grid("persistent recurrence back", take_all_steps_back<cell, Size>, grid, k, bad_length);
  } else {
    launch_grid("persistent recurrence", take_all_steps<cell, Size>, grid, k, bad_length);
  }
  return true;
}

template <class Kernel>
bool run_in_smallest_size(const Kernel& k, const Fault& bad_length) {
  return with_cell(k.cell, [&]<Cell cell>(CellConstant<cell>) {
    return run_if_it_fits<cell, 64>(k, bad_length) || run_if_it_fits<cell, 128>(k, bad_length);
  });
}

}  // namespace

bool run_persistent(const Recurrence& k, const Fault& bad_length) { return run_in_smallest_size(k, bad_length); }
bool run_persistent(const RecurrenceGradient& k, const Fault& bad_length) {
  return run_in_smallest_size(k, bad_length);
}

}  // namespace limbic::kernels::cuda
