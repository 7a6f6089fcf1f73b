#include "limbic/datasets/is10_extractor.h"

#include <numeric>

#include "limbic/features/audio/is10.h"
#include "limbic/features/media/sound.h"

namespace limbic {

Is10Windows read_is10(const Source& source, const Windowing& windowing) {
  const Sound sound = read_sound(source.path, {.rate = is10_sample_rate, .span = source.span});
  try {
    return {.features = is10_features(sound.samples, windowing),
            .spans = is10_windows(std::ssize(sound.samples), windowing),
            .duration = static_cast<double>(sound.samples.size()) / sound.rate,
            .warnings = sound.warnings};
  } catch (const UsageError&) {
    throw;  // the windowing is at fault, not the file
  } catch (const Error& error) {
    throw FileError(source.path, "{}", error.what());
  }
}

std::string Is10Extractor::identity() const {
  constexpr int version = 1;  // raise it whenever the features of some recording change
  return fmt::format("is10 version {}, windows of {} s every {} s", version, windowing_.length, windowing_.hop);
}

Shape Is10Extractor::window_shape() const { return {is10_feature_count}; }

Track Is10Extractor::extract(const Source& source) const {
  const Is10Windows windows = read_is10(source, windowing_);
  const Index count = std::ssize(windows.spans);
  std::vector<std::int32_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return {.rows = Tensor::from({count, is10_feature_count}, windows.features),
          .windows = Tensor::from({count}, rows),
          .duration = windows.duration,
          .warnings = windows.warnings};
}

}  // namespace limbic
