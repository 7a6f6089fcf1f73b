#include "limbic/kernels/take.h"

#include "limbic/kernels/cuda/fault.cuh"
#include "limbic/kernels/cuda/grid.cuh"

namespace limbic::kernels {
namespace cuda {
namespace {

template <class Word>
__global__ void take_words(const Take take, Index row_words, const Fault bad_index) {
  for_each_index(take.count * row_words, [&](Index i) {
    const Index row = take.indices[i / row_words];
    Word word{};
    if (row >= 0 && row < take.rows) {
      word = static_cast<const Word*>(take.x)[row * row_words + i % row_words];
    } else if (i % row_words == 0) {
      bad_index.report(row, take.rows);
    }
    static_cast<Word*>(take.y)[i] = word;
  });
}

/// A thread owns one column of a band of dx's rows, so no two add to the same value.
__global__ void add_taken_rows(const TakeGradient take, Index band) {
  for_each_index(ceil_div(take.rows, band) * take.row_size, [&](Index thread) {
    const Index column = thread % take.row_size;
    const Index begin = thread / take.row_size * band;
    const Index end = std::min(begin + band, take.rows);
    for (Index row = begin; row < end; ++row) take.dx[row * take.row_size + column] = 0;
    for (Index i = 0; i < take.count; ++i) {
      const Index row = take.indices[i];
      if (row >= begin && row < end) take.dx[row * take.row_size + column] += take.dy[i * take.row_size + column];
    }
  });
}

}  // namespace
}  // namespace cuda

/// Rows move in the widest words that their addresses allow.
void run(OnCuda, const Take& take) {
  const auto fits = [&](int bytes) { return cuda::is_aligned(bytes, take.x, take.y) && take.row_bytes % bytes == 0; };
  const Index words = take.row_bytes / (fits(16) ? 16 : fits(4) ? 4 : 1);
  const auto kernel = fits(16)  ? cuda::take_words<uint4>
                      : fits(4) ? cuda::take_words<std::uint32_t>
                                : cuda::take_words<std::uint8_t>;
  cuda::launch_grid("take", kernel, cuda::grid_for(take.count * words), take, words,
                    cuda::Fault("take: index {} is not one of the {} rows"));
}

void run(OnCuda, const TakeGradient& take) {
  const cuda::Grid grid = cuda::grid_for(take.rows * take.row_size);
  if (grid.blocks.x == 0) return;
  const Index band = ceil_div(take.rows * take.row_size, grid.blocks.x * grid.threads.x);
  cuda::launch_grid("take_gradient", cuda::add_taken_rows, grid, take, band);
}

}  // namespace limbic::kernels
