#include "limbic/kernels/parallel.h"

#include <atomic>
#include <limits>
#include <vector>

#include "tests/support/support.h"

namespace limbic {
namespace {

TEST(Parallel, VisitsEveryItemOnce) {
  for (const Index count : {0, 1, 2, 7, 1000}) {
    std::vector<std::atomic<int>> visits(count);
    parallel_for(count, 3, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) ++visits[i];
    });
    parallel_jobs(count, [&](Index job) { ++visits[job]; });
    for (const auto& visited : visits) EXPECT_EQ(visited, 2);
  }
}

TEST(Parallel, RethrowsTheFirstError) {
  const auto fail_from_five = [](Index job) {
    if (job >= 5) throw Error("job {}", job);
  };
  EXPECT_EQ(error_of([&] { parallel_jobs(100, fail_from_five); }), "job 5");
  EXPECT_EQ(error_of([] { parallel_for(100, 1, [](Index begin, Index) { throw Error("from {}", begin); }); }),
            "from 0");
}

TEST(Parallel, FlushesDenormalsOnlyInside) {
  const volatile float smallest_normal = std::numeric_limits<float>::min();
  std::vector<float> halves(4, 1);
  parallel_jobs(4, [&](Index job) { halves[job] = smallest_normal / 2; });
  EXPECT_THAT(halves, testing::Each(0.0F));
  EXPECT_GT(smallest_normal / 2, 0);
}

}  // namespace
}  // namespace limbic
