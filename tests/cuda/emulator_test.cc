// The emulator must catch planted faults, and follow NVIDIA's definitions.

#include <numeric>

#include "limbic/kernels/cuda/grid.cuh"
#include "limbic/tensor/tensor.h"
#include "tests/cuda/emulated.h"

namespace limbic::kernels::cuda {
namespace {

using Kernel = void (*)(float*);
using ::testing::ContainsRegex;
using ::testing::Each;
using ::testing::IsNan;

std::vector<float> results_of(Kernel kernel, const Grid& grid, Index count = 64, const emulator::Gpu& gpu = {}) {
  const EmulatedGpu scope(gpu);
  const Tensor y = Tensor::empty({count}, DType::float32, Device::cuda);
  launch_grid("planted", kernel, grid, y.data());
  return y.to_vector();
}

/// Whether all threads write 1, in both orders.
bool gives_ones(Kernel kernel) {
  const std::vector<float> ones(64, 1);
  return results_of(kernel, {1, 64, 256}) == ones && results_of(kernel, {1, 64, 256}, 64, {.reversed = true}) == ones;
}

template <bool Barrier, int Writer>
void broadcast(float* y) {
  if (threadIdx.x == Writer) *shared_memory() = 1;
  if (Barrier) __syncthreads();
  y[threadIdx.x] = *shared_memory();
}

template <bool Barrier>
void reuse_shared_memory(float* y) {
  shared_memory()[threadIdx.x] = 1;
  __syncthreads();
  y[threadIdx.x] = shared_memory()[threadIdx.x ^ 1];
  if (Barrier) __syncwarp();
  shared_memory()[threadIdx.x] = 2;
}

template <int Pending>
void copy_in_two_groups(float* y) {
  y[threadIdx.x] = 1;
  float* own = shared_memory() + threadIdx.x;
  commit_copies();
  copy_async<4>(own, y + threadIdx.x);
  commit_copies();
  wait_for_copies<Pending>();
  y[threadIdx.x] = *own;
}

TEST(Emulator, ExposesMissingBarriersAndWaits) {
  EXPECT_TRUE(gives_ones(broadcast<true, 0>));
  EXPECT_FALSE(gives_ones(broadcast<false, 0>));
  EXPECT_FALSE(gives_ones(broadcast<false, 63>));
  EXPECT_TRUE(gives_ones(reuse_shared_memory<true>));
  EXPECT_FALSE(gives_ones(reuse_shared_memory<false>));
  EXPECT_TRUE(gives_ones(copy_in_two_groups<0>));
  EXPECT_FALSE(gives_ones(copy_in_two_groups<1>));
}

TEST(Emulator, FreshMemoryIsNan) {
  EXPECT_THAT(results_of([](float*) {}, {}), Each(IsNan()));
}

TEST(Emulator, RefusesLaunchesBeyondTheLimits) {
  const auto refusal = [](const Grid& grid, int capability = 90) {
    return error_of([&] { results_of([](float*) {}, grid, 1, {.capability = capability}); });
  };
  EXPECT_EQ(refusal({1, 1024, 227 << 10}), "no error");
  EXPECT_THAT(refusal({1, {32, 33}}), HasSubstr("CUDA failed in planted"));
  EXPECT_THAT(refusal({{1, 65536}, 1}), HasSubstr("InvalidConfiguration"));
  EXPECT_THAT(refusal({(Index{1} << 32) + 1, 1}), HasSubstr("InvalidConfiguration"));
  EXPECT_THAT(refusal({1, 1, 65 << 10}, 75), HasSubstr("InvalidValue"));
}

TEST(Emulator, ShufflesAndVotesAsDocumented) {
  const Kernel kernel = [](float* y) {
    const unsigned lane = threadIdx.x;
    const unsigned values[] = {__shfl_sync(0xff, lane, 5, 4), __shfl_up_sync(0xff, lane, 1, 4),
                               __shfl_down_sync(0xff, lane, 3, 4), __shfl_xor_sync(0xff, lane, 4, 4),
                               __ballot_sync(lane < 4 ? 0x0f : 0xf0, lane % 2)};
    for (int n = 0; n < 5; ++n) y[8 * n + lane] = values[n];
  };
  const std::vector<float> expected{1,  1,  1,  1,  5,   5,   5,   5,  // by index
                                    0,  0,  1,  2,  4,   4,   5,   6,  // up
                                    3,  1,  2,  3,  7,   5,   6,   7,  // down
                                    0,  1,  2,  3,  0,   1,   2,   3,  // a butterfly reaches earlier segments only
                                    10, 10, 10, 10, 160, 160, 160, 160};
  EXPECT_EQ(results_of(kernel, {1, 8}, 40), expected);
}

float a_at(int m, int k) { return (m * 7 + k * 3) % 11 - 5; }
float b_at(int k, int n) { return (k * 5 + n * n) % 13 - 6; }

/// The fragments are addressed by the strides that CUTLASS publishes for this instruction, in column-major matrices.
void multiply_tile(float* y) {
  const int t = threadIdx.x % 4;
  const int g = threadIdx.x / 4;
  std::uint32_t a[4];
  std::uint32_t b[2];
  float c[4] = {100, 100, 100, 100};
  for (int i = 0; i < 4; ++i) {
    const int at = 16 * t + g + 8 * (i % 2) + 64 * (i / 2);
    a[i] = __float_as_uint(a_at(at % 16, at / 16) * (1 + 0x1p-11F));  // the excess is cut off
  }
  for (int i = 0; i < 2; ++i) {
    const int at = 8 * t + g + 32 * i;
    b[i] = to_tf32(b_at(at / 8, at % 8));
  }
  mma_tf32(c, a, b);
  for (int i = 0; i < 4; ++i) y[32 * t + g + 16 * (i % 2) + 8 * (i / 2)] = c[i];
}

TEST(Emulator, MultipliesFragmentsInTf32) {
  std::vector<float> expected(128, 100);
  for (int at = 0; at < 128; ++at) {
    for (int k = 0; k < 8; ++k) expected[at] += a_at(at % 16, k) * b_at(k, at / 16);
  }
  EXPECT_EQ(results_of(multiply_tile, {1, 32}, 128), expected);
  EXPECT_EQ(__uint_as_float(to_tf32(-1 - 0x1p-11F)), -1 - 0x1p-10F);
  EXPECT_EQ(__uint_as_float(to_tf32(1 + 0x1p-12F)), 1);
}

TEST(Emulator, ReplaysTheArgumentsOfTheRecording) {
  const EmulatedGpu gpu;
  const Tensor total = Tensor::zeros({}, DType::float32, Device::cuda);
  float step = 1;
  const Recording recording([&] { launch_grid("add", +[](float* y, float x) { *y += x; }, {}, total.data(), step); });
  EXPECT_EQ(total.item(), 0);
  for (step = 2; step < 5; ++step) recording.replay();
  EXPECT_EQ(total.item(), 3);
}

TEST(Emulator, RefusesToWaitInACapture) {
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
  EXPECT_EQ(cudaStreamSynchronize(stream), cudaErrorStreamCaptureUnsupported);
  EXPECT_EQ(cudaStreamEndCapture(stream, &graph), cudaErrorStreamCaptureInvalidated);
  cudaStreamDestroy(stream);
}

/// Under the sanitizers, they may be the first to notice.
void expect_death(FunctionRef<void()> fault, const std::string& message) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(fault(), ContainsRegex("emulator: " + message + "|AddressSanitizer|misaligned address"));
}

void expect_death(Kernel kernel, const std::string& message, Index count = 64) {
  expect_death([&] { results_of(kernel, {1, 64, 256}, count); }, message);
}

TEST(EmulatorDeathTest, CatchesOverruns) {
  expect_death([](float* y) { y[threadIdx.x + 1] = 0; }, ".*out of bounds.* planted, block .0, 0, 0., thread .63,");
  expect_death([](float* y) { y[threadIdx.x] = 0; }, "a kernel wrote out of bounds", 63);
  expect_death([](float* y) { y[-1] = 0; }, "a kernel wrote out of bounds");
  expect_death([](float* y) { *y = shared_memory()[64]; }, ".*out of bounds");
  expect_death([](float* y) { *reinterpret_cast<float4*>(y + threadIdx.x % 2) = {}; }, "a misaligned access");
  expect_death([](float* y) { *y = reinterpret_cast<float4*>(y + threadIdx.x % 2)->x; }, "a misaligned access");
}

TEST(EmulatorDeathTest, CatchesDivergence) {
  expect_death([](float*) { threadIdx.x < 32 ? __syncthreads() : void(); }, "not all threads");
  expect_death([](float*) { threadIdx.x < 5 ? __syncwarp() : __syncthreads(); }, "the lanes of mask 0xffffffff");
  expect_death([](float*) { __syncwarp(1); }, "lane 1 is not in its own mask");
}

TEST(EmulatorDeathTest, CatchesMemoryOnTheWrongSide) {
  expect_death([] { fmt::print("{}", *Tensor::zeros({}, DType::float32, Device::cuda).data()); },
               "GPU memory.*on the host");
#if __has_builtin(__builtin_clear_padding) && !defined(__SANITIZE_ADDRESS__)
  expect_death([] { launch_grid("planted", broadcast<true, 0>, {}, Tensor::zeros({1}).data()); },
               "kernel planted is given host memory");
#endif
}

TEST(EmulatorDeathTest, CatchesAStaleGraphArgument) {
  const auto replay_after_free = [] {
    const EmulatedGpu gpu;
    Tensor x = Tensor::zeros({4}, DType::float32, Device::cuda);
    const Recording recording([&] { x.clone(); });
    x = {};
    recording.replay();
  };
  expect_death(replay_after_free, ".*after it was freed, in kernel copy");
}

}  // namespace
}  // namespace limbic::kernels::cuda
