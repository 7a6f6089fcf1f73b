// What the table of cases cannot show: which path runs, bad lengths, and replays.

#include "limbic/diagnostics/check.h"
#include "limbic/nn.h"
#include "tests/cuda/emulated.h"

namespace limbic {
namespace {

constexpr Index features = 3;

Tensor waves(const Shape& shape) {
  const Tensor values = Tensor::zeros(shape);
  for (Index i = 0; i < values.count(); ++i) values.data()[i] = 0.1F * std::sin(static_cast<float>(i));
  return values;
}

Tensor lengths_of(std::int32_t first, std::int32_t second) {
  return Tensor::from<std::int32_t>({2}, {first, second}, Device::cuda);
}

/// Two sequences, read backwards.
struct Job {
  Cell cell;
  Index units, steps;
  Device device = Device::cuda;
  Tensor x = waves({2, steps, features}).to(device);
  RecurrentWeights weights{waves({features, gate_count(cell) * units}).to(device),
                           waves({units, gate_count(cell) * units}).to(device)};

  Tensor run(const Tensor& lengths = {}) const {
    return recurrence(x, weights, {.cell = cell, .reverse = true}, lengths).sequence;
  }
};

bool is_persistent(int capability, Cell cell, Index units) {
  const EmulatedGpu gpu({.capability = capability});
  const auto launches = [&](Index steps) {
    const std::size_t before = emulator::counts.kernels;
    Job{cell, units, steps}.run();
    kernels::cuda::synchronize();
    return emulator::counts.kernels - before;
  };
  return launches(2) == launches(3);
}

TEST(CudaRecurrence, TakesAllStepsInOneLaunchIfTheWeightsFit) {
  for (const Cell cell : {Cell::gru, Cell::gru_reset_after, Cell::lstm}) {
    EXPECT_TRUE(is_persistent(90, cell, 128));
    EXPECT_FALSE(is_persistent(90, cell, 129));
    EXPECT_TRUE(is_persistent(75, cell, 64));
    EXPECT_EQ(is_persistent(75, cell, 128), cell != Cell::lstm);
  }
}

TEST(CudaRecurrence, RefusesAnImpossibleLength) {
  const EmulatedGpu gpu;
  for (const Index units : {5, 129}) {
    for (const int length : {-1, 4, 1 << 30}) {
      EXPECT_EQ(error_of([&] { Job{Cell::gru, units, 3}.run(lengths_of(2, length)).to(Device::cpu); }),
                fmt::format("gru: sequence 1 has length {} but the input has 3 steps", length));
    }
  }
}

TEST(CudaRecurrence, ReplaysWithOtherLengths) {
  const EmulatedGpu gpu;
  for (const Index units : {5, 129}) {
    const Job job{Cell::gru, units, 3};
    const Tensor lengths = lengths_of(3, 3);
    Tensor y;
    const kernels::cuda::Recording recording([&] { y = job.run(lengths); });
    for (const Tensor& other : {lengths_of(1, 3), lengths_of(2, 0)}) {
      lengths.assign(other);
      recording.replay();
      const Tensor expected = Job{Cell::gru, units, 3, Device::cpu}.run(other.to(Device::cpu));
      EXPECT_LE(largest_error({y.to(Device::cpu)}, {expected}), reference_tolerance);
    }
  }
}

}  // namespace
}  // namespace limbic
