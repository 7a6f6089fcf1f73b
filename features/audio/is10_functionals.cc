#include "limbic/features/audio/is10_functionals.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "limbic/features/audio/contours.h"
#include "limbic/features/audio/is10.h"
#include "limbic/features/audio/is10_spectral.h"
#include "limbic/features/statistics.h"
#include "limbic/kernels/cpu/memory.h"

namespace limbic {
namespace {

struct Descriptor {
  const char* name;
  Index count = 1;
};

/// These have a value in every frame.
constexpr Descriptor steady_descriptors[] = {{"pcm_loudness", is10_loudness_count},
                                             {"mfcc", is10_mfcc_count},
                                             {"logMelFreqBand", is10_mel_band_count},
                                             {"lspFreq", is10_lsp_count},
                                             {"F0finEnv"},
                                             {"voicingFinalUnclipped"}};
constexpr Index steady_count = is10_spectral_count + 2;

/// These are 0 where they have no value, and their statistics leave the zeros out.
constexpr Descriptor voiced_descriptors[] = {{"F0final"}, {"jitterLocal"}, {"jitterDDP"}, {"shimmerLocal"}};
constexpr Index voiced_count = std::size(voiced_descriptors);

/// The contours are the steady descriptors, their deltas, the voiced descriptors and their deltas.
constexpr Index first_voiced = 2 * steady_count;
constexpr Index contour_count = first_voiced + 2 * voiced_count;

struct Functional {
  const char* name;
  double Statistics::* value;
  double Statistics::* minus = nullptr;
  bool steady_only = false;
};

constexpr Functional functionals[] = {
    {"maxPos", &Statistics::max_position},
    {"minPos", &Statistics::min_position},
    {"amean", &Statistics::mean},
    {"linregc1", &Statistics::slope},
    {"linregc2", &Statistics::offset},
    {"linregerrA", &Statistics::line_error_absolute},
    {"linregerrQ", &Statistics::line_error_squared},
    {"stddev", &Statistics::deviation},
    {"skewness", &Statistics::skewness},
    {"kurtosis", &Statistics::kurtosis},
    {"quartile1", &Statistics::quartile1},
    {"quartile2", &Statistics::median},
    {"quartile3", &Statistics::quartile3},
    {"iqr1-2", &Statistics::median, &Statistics::quartile1},
    {"iqr2-3", &Statistics::quartile3, &Statistics::median},
    {"iqr1-3", &Statistics::quartile3, &Statistics::quartile1},
    {.name = "percentile1.0", .value = &Statistics::percentile1, .steady_only = true},
    {"percentile99.0", &Statistics::percentile99},
    {.name = "pctlrange0-1",
     .value = &Statistics::percentile99,
     .minus = &Statistics::percentile1,
     .steady_only = true},
    {"upleveltime75", &Statistics::above75},
    {"upleveltime90", &Statistics::above90},
};

/// Calls body(contour, functional) for each feature but the last two, in order.
template <class Body>
void for_each_feature(const Body& body) {
  for (Index contour = 0; contour < contour_count; ++contour) {
    for (const Functional& functional : functionals) {
      if (contour < first_voiced || !functional.steady_only) body(contour, functional);
    }
  }
}

void add_contour_names(std::span<const Descriptor> descriptors, std::vector<std::string>& names) {
  for (const char* filter : {"_sma", "_sma_de"}) {
    for (const Descriptor& descriptor : descriptors) {
      for (Index i = 0; i < descriptor.count; ++i) {
        names.push_back(
            fmt::format("{}{}{}", descriptor.name, filter, descriptor.count > 1 ? fmt::format("[{}]", i) : ""));
      }
    }
  }
}

/// contours: [T - 1, contour_count]. The deltas of the last two rows are left out.
void fill_contours(const Is10Descriptors& descriptors, Columns<float> contours) {
  constexpr Index width = 2 + voiced_count;
  std::vector<float> storage(contours.rows * width);
  const Columns<float> from_pitch{.values = storage.data(), .rows = contours.rows, .columns = width};
  const std::vector<float> envelope = pitch_envelope(descriptors.f0);
  for (Index t = 0; t < contours.rows; ++t) {
    const float voicing = t == 0 ? 0 : descriptors.pitch[t].voicing;
    const auto [jitter, jitter_ddp, shimmer] = descriptors.perturbation[t];
    std::ranges::copy(std::array{envelope[t], voicing, descriptors.f0[t], jitter, jitter_ddp, shimmer},
                      from_pitch.row(t));
  }
  const Columns<float> steady = contours.part(0, steady_count), voiced = contours.part(first_voiced, voiced_count);
  moving_average(descriptors.spectral, steady.part(0, is10_spectral_count));
  moving_average(from_pitch.part(0, 2), steady.part(is10_spectral_count, 2));
  moving_average_of_nonzero(from_pitch.part(2, voiced_count), voiced);
  const Columns<float> shortened = contours.top(contours.rows - 2);
  deltas(steady, shortened.part(steady_count, steady_count));
  deltas_of_nonzero(voiced, shortened.part(first_voiced + voiced_count, voiced_count));
}

/// Moves a column's non-zero values to its top, and returns their number.
Index remove_zeros(Columns<float> contours, Index column) {
  Index kept = 0;
  for (Index t = 0; t < contours.rows; ++t) {
    const float value = contours.row(t)[column];
    contours.row(kept)[column] = value;
    kept += value != 0 ? 1 : 0;
  }
  return kept;
}

}  // namespace

const std::vector<std::string>& is10_names() {
  static const std::vector<std::string> all = [] {
    std::vector<std::string> contours, names;
    add_contour_names(steady_descriptors, contours);
    add_contour_names(voiced_descriptors, contours);
    for_each_feature([&](Index contour, const Functional& functional) {
      names.push_back(contours[contour] + '_' + functional.name);
    });
    names.insert(names.end(), {"F0final__Turn_onsetRate", "F0final__Turn_duration"});
    return names;
  }();
  return all;
}

void summarise_descriptors(const Is10Descriptors& descriptors, std::span<float> features) {
  const std::vector<float>& f0 = descriptors.f0;
  const HostBlock storage(f0.size() * contour_count * sizeof(float));
  const Columns<float> all_rows{
      .values = static_cast<float*>(storage.data()), .rows = std::ssize(f0), .columns = contour_count};
  fill_contours(descriptors, all_rows);

  const Columns<float> contours = all_rows.top(all_rows.rows - 2);
  std::array<Index, contour_count> lengths;
  for (Index i = 0; i < contour_count; ++i) lengths[i] = i < first_voiced ? contours.rows : remove_zeros(contours, i);
  const std::vector<Statistics> statistics = column_statistics(contours, lengths);

  auto next = features.begin();
  for_each_feature([&](Index contour, const Functional& functional) {
    const Statistics& of = statistics[contour];
    *next++ = of.*functional.value - (functional.minus != nullptr ? of.*functional.minus : 0);
  });
  Index onsets = 0;
  for (Index t = 1; t < std::ssize(f0); ++t) onsets += f0[t] > 0 && f0[t - 1] == 0 ? 1 : 0;
  const double duration = static_cast<double>(std::ssize(f0) * is10_hop) / is10_sample_rate;
  next[0] = onsets / duration;
  next[1] = duration;
}

}  // namespace limbic
