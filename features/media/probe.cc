#include "limbic/features/media/probe.h"

#include <algorithm>

#include "limbic/features/media/frame_converter.h"
#include "limbic/features/media/image_file.h"
#include "limbic/features/media/sound_source.h"
#include "limbic/features/media/video.h"

namespace limbic {
namespace {

MediaInfo probe_image(const Path& file) {
  const Image image = read_image(file);
  return {.has_picture = true, .width = image.width, .height = image.height};
}

MediaInfo probe_folder(const Path& folder) {
  const std::vector<Path> frames = list_frames(folder);
  MediaInfo info = probe_image(frames.front());
  info.frame_rate = folder_frame_rate;
  info.duration = static_cast<double>(frames.size()) / folder_frame_rate;
  return info;
}

struct Extent {
  double end = 0;
  Index packets = 0;
};

/// Reads a stream's packets without decoding them, for what the header does not say.
Extent measure(Container& container, const AVStream& stream) {
  Extent extent;
  const auto packet = ffmpeg::own(av_packet_alloc());
  for (; container.read(stream, *packet) >= 0; ++extent.packets) {
    const std::int64_t timestamp = packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;
    const double time = timestamp != AV_NOPTS_VALUE ? container.time_of(stream, timestamp) : extent.end;
    extent.end = std::max(extent.end, time + static_cast<double>(packet->duration) * av_q2d(stream.time_base));
  }
  return extent;
}

MediaInfo probe_container(const Path& file) {
  Container container(file);
  MediaInfo info;
  if (const AVStream* sound = container.sound()) {
    info.duration = container.stated_end(*sound).value_or(0);
    info.has_sound = true;
    info.sample_rate = sound->codecpar->sample_rate;
    info.channels = sound->codecpar->ch_layout.nb_channels;
  }
  if (const AVStream* picture = container.picture()) {
    info.duration = std::max(info.duration, container.stated_end(*picture).value_or(0));
    info.has_picture = true;
    const auto [width, height] = FrameConverter(file, container, 1).stated_size();
    info.width = width;
    info.height = height;
    if (picture->avg_frame_rate.den > 0) info.frame_rate = av_q2d(picture->avg_frame_rate);
  }
  if (info.duration <= 0 || (info.has_picture && info.frame_rate <= 0)) {
    const Extent extent = measure(container, info.has_picture ? *container.picture() : *container.sound());
    info.duration = std::max(info.duration, extent.end);
    if (info.has_picture && extent.end > 0) info.frame_rate = static_cast<double>(extent.packets) / extent.end;
  }
  return info;
}

}  // namespace

MediaInfo probe_media(const Path& file) {
  std::error_code ignored;
  if (std::filesystem::is_directory(file, ignored)) return probe_folder(file);
  if (media_kind(file) == MediaKind::image) return probe_image(file);
  if (const std::unique_ptr<SoundSource> source = open_with_sndfile(file, 0)) {
    const SoundSource::Format format = source->format();
    return {.duration = format.duration, .has_sound = true, .sample_rate = format.rate, .channels = format.channels};
  }
  return probe_container(file);
}

}  // namespace limbic
