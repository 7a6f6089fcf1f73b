#include "limbic/datasets/is10_extractor.h"

#include <numeric>

#include "limbic/features/audio/is10.h"
#include "limbic/features/media/sound.h"

namespace limbic {

std::string Is10Extractor::identity() const {
  constexpr int version = 1;  // raise it whenever the features of some recording change
  return fmt::format("is10 version {}, windows of {} s every {} s", version, windowing_.length, windowing_.hop);
}

Shape Is10Extractor::window_shape() const { return {is10_feature_count}; }

Track Is10Extractor::extract(const Source& source) const {
  const Sound sound = read_sound(source.path, {.rate = is10_sample_rate, .span = source.span});
  std::vector<float> features;
  try {
    features = is10_features(sound.samples, windowing_);
  } catch (const UsageError&) {
    throw;  // the windowing is at fault, not the file
  } catch (const Error& error) {
    throw FileError(source.path, "{}", error.what());
  }
  const Index count = std::ssize(features) / is10_feature_count;
  std::vector<std::int32_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return {.rows = Tensor::from({count, is10_feature_count}, features),
          .windows = Tensor::from({count}, rows),
          .duration = static_cast<double>(sound.samples.size()) / sound.rate,
          .warnings = sound.warnings};
}

}  // namespace limbic
