#include "limbic/features/statistics.h"

#include <algorithm>
#include <cmath>

#include "limbic/tensor/random.h"
#include "tests/support/support.h"

namespace limbic {
namespace {

Statistics plain_statistics(const std::vector<double>& y) {
  if (y.empty()) return {};
  const double n = y.size();
  const auto mean_of = [&](auto term) {
    double sum = 0;
    for (std::size_t t = 0; t < y.size(); ++t) sum += term(static_cast<double>(t), y[t]);
    return sum / n;
  };
  Statistics s{.min = std::ranges::min(y), .max = std::ranges::max(y)};
  s.min_position = std::ranges::find(y, s.min) - y.begin();
  s.max_position = std::ranges::find(y, s.max) - y.begin();
  s.mean = mean_of([](double, double v) { return v; });
  const auto moment = [&](int k) { return mean_of([&](double, double v) { return std::pow(v - s.mean, k); }); };
  s.deviation = std::sqrt(moment(2));
  if (s.max > s.min) {
    s.skewness = moment(3) / std::pow(moment(2), 1.5);
    s.kurtosis = moment(4) / std::pow(moment(2), 2);
    s.slope = mean_of([&](double t, double v) { return t * (v - s.mean); }) /
              mean_of([&](double t, double) { return t * (t - (n - 1) / 2); });
  }
  s.offset = s.mean - s.slope * (n - 1) / 2;
  s.line_error_absolute = mean_of([&](double t, double v) { return std::abs(v - s.slope * t - s.offset); });
  s.line_error_squared = mean_of([&](double t, double v) { return std::pow(v - s.slope * t - s.offset, 2); });
  s.above75 = mean_of([&](double, double v) { return v > s.min + 0.75 * (s.max - s.min); });
  s.above90 = mean_of([&](double, double v) { return v > s.min + 0.90 * (s.max - s.min); });
  std::vector<double> sorted = y;
  std::ranges::sort(sorted);
  const auto quantile = [&](double p) {
    const double at = p * (n - 1);
    return std::lerp(sorted[std::floor(at)], sorted[std::ceil(at)], at - std::floor(at));
  };
  s.percentile1 = quantile(0.01);
  s.quartile1 = quantile(0.25);
  s.median = quantile(0.5);
  s.quartile3 = quantile(0.75);
  s.percentile99 = quantile(0.99);
  return s;
}

std::vector<double> fields(const Statistics& s) {
  return {s.min,
          s.max,
          s.min_position,
          s.max_position,
          s.mean,
          s.deviation,
          s.skewness,
          s.kurtosis,
          s.slope,
          s.offset,
          s.line_error_absolute,
          s.line_error_squared,
          s.percentile1,
          s.quartile1,
          s.median,
          s.quartile3,
          s.percentile99,
          s.above75,
          s.above90};
}

auto is_near(const Statistics& expected) { return testing::Pointwise(testing::DoubleNear(1e-7), fields(expected)); }

TEST(Statistics, MatchPlainSumsAndASortOnRandomTables) {
  for_each_simd_target([] {
    Random random(1);
    for (const Index rows : {1, 2, 7, 8, 9, 16, 23, 64, 65, 192, 333, 5000}) {
      const Index columns = random.between(1, rows > 1000 ? 3 : 37), stride = columns + random.below(3);
      std::vector<float> table(rows * stride, NAN);
      std::vector<Index> lengths;
      std::vector<std::vector<double>> sequences(columns);
      for (Index column = 0; column < columns; ++column) {
        lengths.push_back(column % 2 == 0 ? rows : random.between(0, rows));
        for (Index t = 0; t < lengths.back(); ++t) {
          // Some columns have ties, and some are far from zero.
          const double value = column % 3 == 1 ? random.below(4) : random.normal() + (column % 3) * 500;
          sequences[column].push_back(table[t * stride + column] = value);
        }
      }
      const std::vector<Statistics> found = column_statistics({table.data(), rows, columns, stride}, lengths);
      for (Index column = 0; column < columns; ++column) {
        EXPECT_THAT(fields(found[column]), is_near(plain_statistics(sequences[column]))) << rows << ", " << column;
      }
    }
  });
}

TEST(Statistics, KnowALineAConstantAndNothing) {
  const Statistics line = statistics_of(std::vector<float>{1, 3, 5, 7, 9});
  EXPECT_THAT(fields(line), is_near({.min = 1,
                                     .max = 9,
                                     .max_position = 4,
                                     .mean = 5,
                                     .deviation = std::sqrt(8),
                                     .kurtosis = 1.7,
                                     .slope = 2,
                                     .offset = 1,
                                     .percentile1 = 1.08,
                                     .quartile1 = 3,
                                     .median = 5,
                                     .quartile3 = 7,
                                     .percentile99 = 8.92,
                                     .above75 = 0.2,
                                     .above90 = 0.2}));
  const Statistics constant = statistics_of(std::vector<float>(191, 0.1F));
  EXPECT_EQ(constant.mean, 0.1F);
  EXPECT_THAT((std::vector{constant.deviation, constant.skewness, constant.kurtosis, constant.slope}),
              testing::Each(0));
  EXPECT_THAT(fields(statistics_of({})), testing::Each(0));
}

TEST(Statistics, RefuseLengthsPastTheTable) {
  const float table[2] = {};
  EXPECT_THAT(error_of([&] { column_statistics({table, 2, 1}, std::vector<Index>{3}); }), HasSubstr("from 0 to 2"));
}

}  // namespace
}  // namespace limbic
