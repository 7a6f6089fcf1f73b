#include <cmath>
#include <thread>

#include "limbic/diagnostics/check.h"
#include "limbic/nn.h"
#include "limbic/tensor/storage.h"
#include "tests/cuda/emulated.h"
#include "tests/support/tensors.h"

namespace limbic {
namespace {

using emulator::counts;

Tensor on_gpu(const Tensor& x) { return x.to(Device::cuda); }
Tensor integers(const std::vector<std::int32_t>& values) {
  return Tensor::from({std::ssize(values)}, values, Device::cuda);
}

TEST(ChooseDevice, SaysWhatItChoseAndWhy) {
  EXPECT_EQ(choose_device("auto").description, "cuda (emulated GPU, tf32)");
  EXPECT_EQ(choose_device("cpu").device, Device::cpu);
  EXPECT_THROW(choose_device("tpu"), UsageError);
  const std::pair<emulator::Gpu, const char*> unusable[] = {{{.capability = 0}, "the NVIDIA driver finds none"},
                                                            {{.capability = 61}, "compute capability 6.1"},
                                                            {{.memory = 0}, "out of memory"}};
  for (const auto& [gpu, reason] : unusable) {
    const EmulatedGpu scope(gpu);
    EXPECT_EQ(choose_device("auto").device, Device::cpu);
    EXPECT_THAT(choose_device("auto").description, HasSubstr(reason));
    EXPECT_THAT(error_of([] { choose_device("cuda"); }), HasSubstr(reason));
  }
  const EmulatedGpu turing({.capability = 75}, Precision::tf32);
  EXPECT_EQ(choose_device("cuda").description, "cuda (emulated GPU, float32)");
}

TEST(GpuMemory, EmptiesItsCacheBeforeItGivesUp) {
  const EmulatedGpu gpu({.memory = 10'000'000}, Precision::float32, Caching::on);
  const auto megabytes = [](Index n) { return Tensor::empty({n * 1'000'000}, DType::uint8, Device::cuda); };
  megabytes(4);
  const Tensor large = megabytes(7);
  EXPECT_THAT(error_of([&] { megabytes(4); }), HasSubstr("out of memory: 4 MB more were needed, with 7 MB in use"));
  EXPECT_EQ(sum(on_gpu(counting({4}))).item(), 6);
}

TEST(GpuOps, ReportBadIndicesAtTheNextWait) {
  const EmulatedGpu gpu;
  const Tensor x = on_gpu(counting({2, 3}));
  const Tensor loss = cross_entropy(x, integers({1, 3}));
  EXPECT_EQ(error_of([&] { loss.item(); }), "cross_entropy: row 1 has label 3 but the classes are 0 to 2");
  {
    const RunScope run(Device::cuda);
    take(x, integers({0, -4}));
  }
  EXPECT_EQ(error_of([] { synchronize(Device::cuda); }), "take: index -4 is not one of the 2 rows");
}

TEST(GpuOps, MatchTheCpuInBitsAndAtTheEdges) {
  const EmulatedGpu gpu;
  const auto mask = [](Device device) {
    Noise noise(Random(5), device);
    return dropout(Tensor::full({999}, 1, DType::float32, device), 0.3, noise).to_vector();
  };
  EXPECT_EQ(mask(Device::cuda), mask(Device::cpu));

  const Tensor edges = Tensor::from({2, 3}, {-1e20F, 300.7F, 300.7F, 2, NAN, 1e20F});
  EXPECT_THAT(cast(on_gpu(edges), DType::uint8).to_vector<std::uint8_t>(), ElementsAre(0, 255, 255, 2, 0, 255));
  EXPECT_THAT(max(on_gpu(edges), 1).to_vector(), ElementsAre(300.7F, testing::IsNan()));
  EXPECT_THAT(argmax(on_gpu(edges)).to_vector<std::int32_t>(), ElementsAre(1, 2));

  const Tensor ties = on_gpu(Tensor::zeros({1, 4, 1})).as_parameter();
  backward(sum(max_pool1d(ties, {.size = 3, .stride = 1})));
  expect_values(ties.grad(), {1, 4, 1}, {1, 1, 0, 0});

  for (const Index width : {3, 4, 16}) {
    const Tensor rows = cast(counting({5, width}), DType::uint8);
    EXPECT_EQ(take(on_gpu(rows), integers({4, 1})).to_vector<std::uint8_t>(),
              take(rows, integers({4, 1}).to(Device::cpu)).to_vector<std::uint8_t>());
  }
}

TEST(GpuOps, UpdateManyParametersAtAnyAlignment) {
  const EmulatedGpu gpu;
  const auto updated = [](Device device, std::size_t& launches) {
    const Tensor all = (counting({70, 9}) / 100).to(device);
    std::vector<Tensor> weights;
    weights.reserve(70);
    for (Index row = 0; row < 70; ++row)
      weights.push_back(slice(select(all, 0, row), 0, {0, 1 + row % 9}).as_parameter());
    Adam adam(weights, {.learning_rate = 0.1, .epsilon = 0.1});
    backward(sum(square(concatenate(weights))));
    launches = counts.kernels;
    adam.step(2);
    launches = counts.kernels - launches;
    return all.to(Device::cpu);
  };
  std::size_t launches = 0;
  const Tensor expected = updated(Device::reference, launches);
  expect_close(updated(Device::cuda, launches), expected, 1e-6);
  EXPECT_EQ(launches, 6U);  // the count; two tables' squares; their norm; two tables' updates
}

TEST(GpuOps, AreCheckedInBothPrecisions) {
  const EmulatedGpu gpu;
  const OpCase faulty{"faulty", {counting({5})}, [](const Tensors& in) {
                        return in[0] * (in[0].device() == Device::cuda ? 1.001 : 1);
                      }};
  const std::vector<CheckResult> results = check_ops({faulty}, Device::cuda);
  ASSERT_EQ(results.size(), 2U);
  EXPECT_EQ(results[0].target, "cuda float32");
  EXPECT_FALSE(results[0].passed());
  EXPECT_TRUE(results[1].passed());
}

TEST(RunScope, ThreadsShareWhatCameBeforeAndHandBackTheirResults) {
  const EmulatedGpu gpu({}, Precision::float32, Caching::on);
  const Tensor shared = on_gpu(counting({100})) + 1;
  std::vector<Tensor> results(3);
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (int n = 0; n < std::ssize(results); ++n) {
      threads.emplace_back([&, n] {
        const RunScope run(Device::cuda);
        results[n] = shared;
        for (int step = 0; step < 20; ++step) results[n] = results[n] + n;
      });
    }
  }
  for (int n = 0; n < 3; ++n) expect_close(results[n], counting({100}) + (1 + 20 * n));
}

TEST(Replayer, RecordsEachShapeOnceAndKeepsItsMemoryToItself) {
  const EmulatedGpu gpu({}, Precision::float32, Caching::on);
  Replayer replayer(Device::cuda);
  int calls = 0;
  std::vector<Tensor> results;
  std::vector<Tensor> bystanders;
  for (int n = 0; n < 10; ++n) {
    bystanders.push_back(Tensor::full({3}, -1, DType::float32, Device::cuda));
    results.push_back(replayer({Tensor::full({2 + n % 2}, n)}, [&](const Tensors& in) {
      ++calls;
      return Tensors{sum(square(in[0] + 1))};
    })[0]);
  }
  EXPECT_EQ(calls, 4);
  for (int n = 0; n < 10; ++n) EXPECT_EQ(results[n].item(), (2 + n % 2) * (n + 1) * (n + 1));
  for (const Tensor& bystander : bystanders) expect_values(bystander, {3}, {-1, -1, -1});
}

TEST(Replayer, CallsWorkThatNeedsTheHostEveryTime) {
  const EmulatedGpu gpu;
  const std::size_t in_use = memory_use(Device::cuda).in_use;
  for (const bool reads : {false, true}) {
    Replayer replayer(Device::cuda);
    const Tensor total = on_gpu(Tensor::zeros({}));
    for (int n = 1; n <= 4; ++n) {
      replayer({Tensor::full({}, n)}, [&](const Tensors& in) {
        total.assign(total + 1);
        total.assign(reads ? total + in[0].item() : total + on_gpu(Tensor::full({}, n)));
        return Tensors();
      });
    }
    EXPECT_EQ(total.item(), 14);
  }
  EXPECT_EQ(memory_use(Device::cuda).in_use, in_use);
}

TEST(Replayer, ReportsAFaultInAReplay) {
  const EmulatedGpu gpu;
  const Tensor rows = on_gpu(counting({3}));
  Replayer replayer(Device::cuda);
  const auto row = [&](int index) {
    return replayer({integers({index})}, [&](const Tensors& in) { return Tensors{take(rows, in[0])}; })[0].item();
  };
  for (int index = 0; index < 3; ++index) EXPECT_EQ(row(index), index);
  EXPECT_THAT(error_of([&] { row(3); }), HasSubstr("index 3 is not one of the 3 rows"));
  EXPECT_EQ(row(1), 1);
}

}  // namespace
}  // namespace limbic
