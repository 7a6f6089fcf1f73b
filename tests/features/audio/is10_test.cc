#include "limbic/features/audio/is10.h"

#include <algorithm>
#include <limits>
#include <set>

#include "limbic/kernels/parallel.h"
#include "tests/features/audio/signals.h"
#include "tests/support/support.h"

namespace limbic {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

float feature(const std::vector<float>& features, const std::string& name) {
  return features.at(std::ranges::find(is10_names(), name) - is10_names().begin());
}

void expect_windows_equal_clips(std::span<const float> samples, const Windowing& windowing) {
  const std::vector<float> rows = is10_features(samples, windowing);
  const std::vector<TimeSpan> spans = is10_windows(std::ssize(samples), windowing);
  ASSERT_EQ(rows.size(), spans.size() * is10_feature_count);
  for (std::size_t w = 0; w < spans.size(); ++w) {
    const std::vector<float> clip(samples.begin() + std::lround(spans[w].start * is10_sample_rate),
                                  samples.begin() + std::lround(spans[w].end * is10_sample_rate));
    const std::vector<float> alone = is10_features(clip);
    const std::span row(&rows[w * is10_feature_count], is10_feature_count);
    ASSERT_TRUE(std::ranges::equal(std::as_bytes(row), std::as_bytes(std::span(alone))))
        << "window " << w << " of " << windowing.length << " s every " << windowing.hop << " s";
  }
}

TEST(Is10, NamesEachFeatureOnce) {
  const std::vector<std::string>& names = is10_names();
  ASSERT_EQ(names.size(), is10_feature_count);
  EXPECT_EQ(std::set(names.begin(), names.end()).size(), is10_feature_count);
  EXPECT_EQ(names[0], "pcm_loudness_sma_maxPos");
  EXPECT_EQ(names[714 + 4 * 21 + 13], "mfcc_sma_de[3]_iqr1-2");
  EXPECT_EQ(names[1428 + 16], "F0final_sma_percentile99.0");
  EXPECT_EQ(names[1579], "shimmerLocal_sma_de_upleveltime90");
  EXPECT_EQ(names[1581], "F0final__Turn_duration");
}

TEST(Is10, DescribesSilence) {
  for_each_simd_target([] {
    const std::vector<float> features = is10_features(std::vector<float>(16000));
    EXPECT_EQ(feature(features, "pcm_loudness_sma_amean"), 0);
    EXPECT_NEAR(feature(features, "mfcc_sma[0]_amean"), -132.8334, 1e-3);
    EXPECT_NEAR(feature(features, "mfcc_sma[5]_amean"), 0, 1e-3);
    EXPECT_NEAR(feature(features, "logMelFreqBand_sma[7]_quartile2"), -27.631, 1e-3);
    for (int j = 0; j < 8; ++j) {
      EXPECT_NEAR(feature(features, fmt::format("lspFreq_sma[{}]_amean", j)), (j + 1) * pi / 9, 1e-4);
    }
    EXPECT_THAT(std::vector(features.begin() + 1428, features.end() - 1), testing::Each(0));
    EXPECT_FLOAT_EQ(feature(features, "F0final__Turn_duration"), 0.94);
  });
}

TEST(Is10, DescribesTwoNotesWithARestBetween) {
  Random random(1);
  std::vector<float> samples = harmonic_tone(150, 8000);
  samples.resize(16000);
  for (const float sample : harmonic_tone(250, 8000)) samples.push_back(sample);
  for (float& sample : samples) sample += 1e-3 * random.normal();
  for_each_simd_target([&] {
    const std::vector<float> features = is10_features(samples);
    EXPECT_NEAR(feature(features, "F0final_sma_quartile1"), 150, 1.5);
    EXPECT_NEAR(feature(features, "F0final_sma_quartile3"), 250, 2.5);
    EXPECT_NEAR(feature(features, "F0final_sma_amean"), 200, 5);       // the rest is left out
    EXPECT_NEAR(feature(features, "F0finEnv_sma_quartile2"), 150, 5);  // the rest holds the first note
    EXPECT_LT(feature(features, "jitterLocal_sma_quartile2"), 0.002);
    EXPECT_FLOAT_EQ(feature(features, "F0final__Turn_onsetRate"), 2 / 1.44);
  });
}

TEST(Is10, WindowsEqualClipsOfTheirOwn) {
  for_each_simd_target([] {
    expect_windows_equal_clips(babble(42000, 1), {});
    expect_windows_equal_clips(babble(12000, 2), {.length = 0.25, .hop = 0.01});
  });
  expect_windows_equal_clips(babble(60000, 3), {.length = 0.09, .hop = 0.02});  // more than one group
  expect_windows_equal_clips(harmonic_tone(140, 16000), {.length = 0.5, .hop = 0.03});
  Random random(4);
  for (int trial = 0; trial < 12; ++trial) {
    const double hop = trial % 2 == 0 ? random.uniform(0.02, 0.5) : 0.0025 * random.between(5, 40);
    expect_windows_equal_clips(babble(random.between(1440, 30000), trial), {random.uniform(0.09, 0.7), hop});
  }
}

TEST(Is10, CountsWholeWindowsOnly) {
  EXPECT_EQ(is10_windows(32000 + 3199, {}).size(), 1);
  EXPECT_EQ(is10_windows(32000 + 3 * 3200, {}).size(), 4);
  EXPECT_EQ(is10_windows(32000 + 3 * 3200, {}).back().start, 0.6);
  EXPECT_EQ(is10_windows(8000, {}).at(0).end, 0.5);
  EXPECT_EQ(is10_windows(80000, {.length = infinity}).size(), 1);
  EXPECT_EQ(is10_windows(80000, {.hop = infinity}).size(), 1);
}

TEST(Is10, DoesNotDependOnTheThreads) {
  const std::vector<float> samples = babble(25 * 16000, 5);
  const int threads = thread_count();
  for (const Windowing& windowing : {Windowing{}, {.length = infinity}, {.length = 0.3, .hop = 0.4}}) {
    set_thread_count(1);
    const std::vector<float> alone = is10_features(samples, windowing);
    set_thread_count(3);
    EXPECT_TRUE(is10_features(samples, windowing) == alone) << windowing.length;
  }
  set_thread_count(threads);
}

TEST(Is10, IsFiniteAtAnyLevel) {
  std::vector<float> click(3000), buzz(3000, 1);
  click[1500] = 1;
  for (Index n = 0; n < 3000; n += 2) buzz[n] = -1;
  const std::vector<std::vector<float>> shapes = {babble(3000, 6), harmonic_tone(200, 1440), click, buzz,
                                                  std::vector<float>(3000, 1)};
  for_each_simd_target([&] {
    for (const float level : {1e-44F, 1e-30F, 1e-21F, 1e-19F, 1e-10F, 1.0F, 32768.0F, 1e12F, 1e25F, 3e38F}) {
      for (std::vector<float> samples : shapes) {
        for (float& sample : samples) sample *= level;
        ASSERT_TRUE(std::ranges::all_of(is10_features(samples), [](float value) { return std::isfinite(value); }))
            << level;
      }
    }
  });
}

TEST(Is10, SaysWhatIsWrongWithItsInput) {
  std::vector<float> samples(2'000'000);
  EXPECT_EQ(error_of([] { is10_features(std::vector<float>(800)); }),
            "too short: 0.05 s of sound, and IS10 features need 0.09 s");
  EXPECT_THAT(error_of([] { is10_features({}); }), HasSubstr("too short"));
  EXPECT_THAT(error_of([] { is10_windows(Index{25} * 3600 * 16000, {}); }), HasSubstr("24 hours"));
  EXPECT_THAT(error_of([&] { is10_features(samples, {.hop = 1e-4}); }), HasSubstr("more than 1000000 windows"));
  for (const double bad : {0.0, -1.0, 1e-5, std::nan("")}) {
    EXPECT_THROW(is10_features(samples, {.length = bad}), UsageError);
    EXPECT_THROW(is10_features(samples, {.hop = bad}), UsageError);
  }
  for (const float bad : {NAN, -INFINITY}) {
    samples.back() = bad;
    EXPECT_THAT(error_of([&] { is10_features(samples); }), HasSubstr("not finite"));
  }
}

}  // namespace
}  // namespace limbic
