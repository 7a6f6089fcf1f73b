#include "limbic/features/media/container.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "limbic/features/media/diagnosis.h"
#include "limbic/features/media/limits.h"

namespace limbic {
namespace {

std::span<AVStream*> streams_of(const AVFormatContext& format) { return {format.streams, format.nb_streams}; }

/// The stream that a player would choose: one that can be decoded, then one marked as the default, then the first.
AVStream* best_stream(const AVFormatContext& format, AVMediaType type) {
  const auto rank = [](const AVStream* stream) {
    return std::pair(avcodec_find_decoder(stream->codecpar->codec_id) != nullptr,
                     (stream->disposition & AV_DISPOSITION_DEFAULT) != 0);
  };
  AVStream* best = nullptr;
  for (AVStream* stream : streams_of(format)) {
    const bool cover_art = (stream->disposition & AV_DISPOSITION_ATTACHED_PIC) != 0;
    if (stream->codecpar->codec_type != type || cover_art) continue;
    if (best == nullptr || rank(stream) > rank(best)) best = stream;
  }
  return best;
}

/// MP4 and AVI headers say all that decoding needs. Other formats have to be read into, which decodes a few frames.
bool headers_suffice(const AVFormatContext& format) {
  const auto described = [](const AVStream* stream) {
    const AVCodecParameters& codec = *stream->codecpar;
    if (codec.codec_type != AVMEDIA_TYPE_AUDIO && codec.codec_type != AVMEDIA_TYPE_VIDEO) return true;
    return stream->start_time != AV_NOPTS_VALUE && (codec.width > 0 || codec.sample_rate > 0);
  };
  return (format.ctx_flags & AVFMTCTX_NOHEADER) == 0 && std::ranges::all_of(streams_of(format), described);
}

}  // namespace

Container::Container(const Path& file) : file_(file) {
  read_signature(file);
  std::error_code ignored;
  written_ = std::filesystem::last_write_time(file, ignored);
  ffmpeg::silence_log();

  AVIOContext* bytes = nullptr;
  const int status = avio_open(&bytes, ("file:" + file.string()).c_str(), AVIO_FLAG_READ);
  if (status < 0) throw FileError(file, "cannot read it: {}", ffmpeg::error_text(status));
  bytes_.reset(bytes);

  // The demuxer gets open bytes without a name, and no protocol with which to follow a playlist or a reference.
  AVFormatContext* format = ffmpeg::own(avformat_alloc_context()).release();
  format->pb = bytes;
  format->protocol_whitelist = av_strdup("none");
  format->fps_probe_size = 0;
  if (avformat_open_input(&format, "", nullptr, nullptr) < 0) throw FileError(file, "{}", why_unreadable(file));
  format_.reset(format);

  pick_streams();
  if (!headers_suffice(*format)) {
    avformat_find_stream_info(format, nullptr);  // what it cannot find out, decoding will report
    pick_streams();
  }
  if (sound_ == nullptr && picture_ == nullptr) throw FileError(file, "{}", why_unreadable(file));

  std::optional<double> earliest;
  for (const AVStream* stream : {sound_, picture_}) {
    if (stream == nullptr || stream->start_time == AV_NOPTS_VALUE) continue;
    const double start = time_of(*stream, stream->start_time);
    earliest = std::min(start, earliest.value_or(start));
  }
  origin_ = earliest.value_or(0);
}

void Container::pick_streams() {
  sound_ = best_stream(*format_, AVMEDIA_TYPE_AUDIO);
  picture_ = best_stream(*format_, AVMEDIA_TYPE_VIDEO);
  if (picture_ != nullptr) check_image_size(file_, picture_->codecpar->width, picture_->codecpar->height);
}

bool Container::holds(const Path& file) const {
  std::error_code ignored;
  return file == file_ && std::filesystem::last_write_time(file, ignored) == written_ &&
         std::cmp_equal(std::filesystem::file_size(file, ignored), avio_size(bytes_.get()));
}

double Container::time_of(const AVStream& stream, std::int64_t timestamp) const {
  return static_cast<double>(timestamp) * av_q2d(stream.time_base) - origin_;
}

std::optional<double> Container::stated_end(const AVStream& stream) const {
  if (format_->duration_estimation_method == AVFMT_DURATION_FROM_BITRATE) return std::nullopt;
  if (stream.duration > 0) {
    const double start = stream.start_time == AV_NOPTS_VALUE ? 0 : time_of(stream, stream.start_time);
    return start + static_cast<double>(stream.duration) * av_q2d(stream.time_base);
  }
  // Matroska and FLV state only when the whole file ends, on its own clock.
  const double end = static_cast<double>(format_->duration) / AV_TIME_BASE - std::max(origin_, 0.0);
  return end > 0 ? std::optional(end) : std::nullopt;
}

void Container::discard_all_but(const AVStream* kept) {
  for (AVStream* stream : streams_of(*format_)) stream->discard = stream == kept ? AVDISCARD_DEFAULT : AVDISCARD_ALL;
}

bool Container::seek(double time) {
  const AVStream* indexed = picture_ != nullptr ? picture_ : sound_;  // indexes list the picture's key frames
  discard_all_but(indexed);
  const std::int64_t timestamp = std::llround((time + origin_) / av_q2d(indexed->time_base));
  return av_seek_frame(format_.get(), indexed->index, timestamp, AVSEEK_FLAG_BACKWARD) >= 0;
}

int Container::read(const AVStream& stream, AVPacket& packet) {
  discard_all_but(&stream);
  while (true) {
    av_packet_unref(&packet);
    const int status = av_read_frame(format_.get(), &packet);
    if (status < 0 || (packet.stream_index == stream.index && packet.size > 0)) return status;
  }
}

}  // namespace limbic
