#include "limbic/features/media/sound.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "limbic/features/media/channel_mixer.h"
#include "limbic/features/media/limits.h"
#include "limbic/features/media/resampler.h"
#include "limbic/features/media/sound_source.h"

namespace limbic {
namespace {

/// Seconds read on both sides of a span, so that the resampling filter sees what it would in the whole file.
constexpr double filter_margin = 0.03;

std::unique_ptr<SoundSource> open_sound(const Path& file, TimeSpan span) {
  const double start = std::max(span.start - filter_margin, 0.0);
  std::unique_ptr<SoundSource> source = open_with_sndfile(file, start);
  return source != nullptr ? std::move(source) : open_with_ffmpeg(file, start);
}

/// The sample nearest to a time, which may be infinite.
Index sample_at(double seconds, int rate) { return std::llround(std::min(seconds, 1e10) * rate); }

/// One pass over the span: decode, mix and resample block by block, so that only the result is ever held whole.
Sound decode(const Path& file, const SoundOptions& options, SoundSource& source, ChannelMixer& mixer) {
  const auto [rate, channels, integer, duration] = source.format();
  const TimeSpan span = options.span;
  const double margin = rate == options.rate ? 0 : filter_margin;
  // Resampling starts where a stored sample and an output sample coincide: a span is then a slice of the whole.
  const Index period = rate / std::gcd(rate, options.rate);
  const Index first = sample_at(std::max(span.start - margin, 0.0), rate) / period * period;
  const Index last = sample_at(span.end + margin, rate);
  const double expected = std::max(std::min(span.end, duration) - span.start, 0.0);
  check_duration(file, expected);
  Resampler resampler(rate, options.rate, sample_at(expected + 2, options.rate));

  Sound sound{.rate = options.rate};
  Index position = first;  // of the next frame to resample
  while (position < last) {
    const SoundSource::Block block = source.read();
    if (block.samples.empty()) break;
    const Index begin = std::clamp(block.position, position, last);
    const Index end = std::clamp(block.position + std::ssize(block.samples) / channels, begin, last);
    check_duration(file, static_cast<double>(end) / rate - span.start);

    const double gap_start = std::max(static_cast<double>(position) / rate, span.start);
    const double gap_end = static_cast<double>(begin) / rate;
    if (gap_end - gap_start > negligible_time && sound.warnings.empty()) {
      sound.warnings.push_back(fmt::format("has no sound from {:.2f} s to {:.2f} s", gap_start, gap_end));
    }
    resampler.push_silence(begin - position);
    if (end > begin) {
      resampler.push(mixer.mix(block.samples.subspan((begin - block.position) * channels, (end - begin) * channels)));
    }
    position = end;
  }

  sound.samples = resampler.finish();
  const Index lead = sample_at(span.start, options.rate) - first * options.rate / rate;
  const Index wanted = sample_at(span.end, options.rate) - sample_at(span.start, options.rate);
  sound.samples.resize(std::min(std::ssize(sound.samples), lead + wanted));
  sound.samples.erase(sound.samples.begin(), sound.samples.begin() + std::min(lead, std::ssize(sound.samples)));
  return sound;
}

void refuse_unusable(const Path& file, const SoundOptions& options, const Sound& sound, const ChannelMixer& mixer) {
  constexpr float dither = 2.5F / 32768;  // one step of a 16-bit sample each way
  constexpr float far_past_full_scale = 256;
  if (sound.samples.empty()) throw FileError(file, "has no sound from {:g} s on", options.span.start);
  if (mixer.peak() > far_past_full_scale && std::isfinite(mixer.peak())) {
    throw FileError(file, "its float samples reach {:g}, but full scale is 1", mixer.peak());
  }
  if (!mixer.finite()) throw FileError(file, "its sound holds samples that are NaN or infinite");
  if (mixer.swing() < dither && !options.allow_silence) throw FileError(file, "its sound is silent");
}

void add_warnings(Sound& sound, TimeSpan span, const SoundSource& source, const ChannelMixer& mixer) {
  for (std::string& warning : source.warnings()) sound.warnings.push_back(std::move(warning));
  const double end = span.start + static_cast<double>(sound.samples.size()) / sound.rate;
  if (std::isfinite(span.end) && end < span.end - negligible_time) {
    sound.warnings.push_back(fmt::format("its sound ends at {:.2f} s, before the span's end at {:g} s", end, span.end));
  }
  if (mixer.clipped_share() > 0.01) {
    sound.warnings.push_back(
        fmt::format("its sound is clipped: {:.0f}% of the samples are at full scale", 100 * mixer.clipped_share()));
  }
  const int rate = source.format().rate;
  if (rate < std::min(sound.rate, 16000)) {
    sound.warnings.push_back(fmt::format("is sampled at {} Hz, so it lacks all sound above {} Hz", rate, rate / 2));
  }
}

}  // namespace

Sound read_sound(const Path& file, const SoundOptions& options) {
  if (options.rate < min_sample_rate || options.rate > max_sample_rate) {
    throw UsageError("the sample rate must be {} to {} Hz, not {}", min_sample_rate, max_sample_rate, options.rate);
  }
  check_span(file, options.span);

  // The first pass takes the mean of the channels. If they turn out to need another recipe, the next pass has it.
  // There are three at most: one finds the live channels, one their polarity.
  ChannelMixer::Recipe recipe;
  for (int pass = 1;; ++pass) {
    const std::unique_ptr<SoundSource> source = open_sound(file, options.span);
    recipe.signs.resize(source->format().channels, 1);
    ChannelMixer mixer(recipe, source->format().integer);
    Sound sound = decode(file, options, *source, mixer);
    refuse_unusable(file, options, sound, mixer);
    if (pass == 3 || mixer.best_recipe() == recipe) {
      add_warnings(sound, options.span, *source, mixer);
      return sound;
    }
    recipe = mixer.best_recipe();
  }
}

}  // namespace limbic
