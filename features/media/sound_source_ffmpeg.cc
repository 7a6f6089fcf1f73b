#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "limbic/features/media/limits.h"
#include "limbic/features/media/sound_source.h"
#include "limbic/features/media/stream_decoder.h"

namespace limbic {
namespace {

class FfmpegSource : public SoundSource {
 public:
  FfmpegSource(const Path& file, double start) : file_(file), decoder_(file, AVMEDIA_TYPE_AUDIO, start) {
    const AVFrame& first = *decoder_.frame();
    const AVSampleFormat type = av_get_packed_sample_fmt(static_cast<AVSampleFormat>(first.format));
    format_ = {.rate = first.sample_rate,
               .channels = first.ch_layout.nb_channels,
               .integer = type != AV_SAMPLE_FMT_FLT && type != AV_SAMPLE_FMT_DBL,
               .duration = decoder_.container().stated_end(decoder_.stream()).value_or(0)};
    check_sound_format(file, format_.rate, format_.channels);
  }

  Format format() const override { return format_; }

  Block read() override {
    Block block;
    for (; block.samples.empty() && decoder_.frame() != nullptr; decoder_.advance()) {
      // Timestamps are rounded and jitter, so frames follow one another unless they are clearly elsewhere.
      constexpr double jitter = 0.05;
      const Index stamped = std::llround(std::clamp(decoder_.time(), -1e9, 1e9) * format_.rate);
      const bool follows = next_position_ && std::abs(stamped - *next_position_) < jitter * format_.rate;
      block = {follows ? *next_position_ : stamped, convert(*decoder_.frame())};
      next_position_ = block.position + std::ssize(block.samples) / format_.channels;
    }
    return block;
  }

  Warnings warnings() const override { return decoder_.warnings(); }

 private:
  /// Interleaved floats with the first frame's rate and channels, which joined files and broadcasts change midway.
  std::span<const float> convert(const AVFrame& frame) {
    const std::array<int, 3> input{frame.format, frame.sample_rate, frame.ch_layout.nb_channels};
    if (input != converter_input_) {
      check_sound_format(file_, frame.sample_rate, frame.ch_layout.nb_channels);
      AVChannelLayout from{};
      AVChannelLayout to{};
      av_channel_layout_default(&from, frame.ch_layout.nb_channels);
      av_channel_layout_default(&to, format_.channels);
      SwrContext* converter = nullptr;
      swr_alloc_set_opts2(&converter, &to, AV_SAMPLE_FMT_FLT, format_.rate, &from,
                          static_cast<AVSampleFormat>(frame.format), frame.sample_rate, 0, nullptr);
      converter_ = ffmpeg::own(converter);
      check(swr_init(converter));
      converter_input_ = input;
    }
    const int room = check(swr_get_out_samples(converter_.get(), frame.nb_samples));
    buffer_.resize(static_cast<Index>(room) * format_.channels);
    auto* output = reinterpret_cast<std::uint8_t*>(buffer_.data());
    const Index frames = check(swr_convert(converter_.get(), &output, room,
                                           const_cast<const std::uint8_t**>(frame.extended_data), frame.nb_samples));
    return std::span(buffer_).first(frames * format_.channels);
  }

  int check(int status) const {
    if (status < 0) throw FileError(file_, "cannot convert its samples: {}", ffmpeg::error_text(status));
    return status;
  }

  Path file_;
  StreamDecoder decoder_;
  Format format_;
  std::optional<Index> next_position_;
  ffmpeg::Owned<SwrContext> converter_;
  std::array<int, 3> converter_input_{};
  std::vector<float> buffer_;
};

}  // namespace

std::unique_ptr<SoundSource> open_with_ffmpeg(const Path& file, double start) {
  return std::make_unique<FfmpegSource>(file, start);
}

}  // namespace limbic
