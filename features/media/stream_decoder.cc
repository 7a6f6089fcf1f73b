#include "limbic/features/media/stream_decoder.h"

#include <algorithm>
#include <utility>

#include "limbic/features/media/diagnosis.h"
#include "limbic/features/media/limits.h"
#include "limbic/kernels/parallel.h"

namespace limbic {
namespace {

/// Nearer to the beginning than this many seconds, decoding from there is as quick as seeking.
constexpr double shortest_seek = 1;

/// The last file in which this thread read a span. Opening a long file reads its whole index, and MP3 or streamed WebM
/// have none until they have been scanned, so the next span of the same file carries on with this one.
thread_local std::unique_ptr<Container> last_seeked;

}  // namespace

StreamDecoder::StreamDecoder(const Path& file, AVMediaType type, double start)
    : file_(file), type_(type), start_(start) {
  if (start > shortest_seek && last_seeked != nullptr && last_seeked->holds(file)) {
    attach(std::move(last_seeked));
  } else {
    start_afresh();
    if (start <= std::max(shortest_seek, time_)) return;
  }
  seeked_ = seek_before(start);
  if (!seeked_) start_afresh();
}

StreamDecoder::~StreamDecoder() {
  if (seeked_) last_seeked = std::move(container_);
}

void StreamDecoder::attach(std::unique_ptr<Container> container) {
  container_ = std::move(container);
  stream_ = type_ == AVMEDIA_TYPE_AUDIO ? container_->sound() : container_->picture();
  if (stream_ == nullptr) {
    const bool cover_art = av_find_best_stream(&container_->format(), type_, -1, -1, nullptr, 0) >= 0;
    throw FileError(file_, "has no {} stream{}", noun(), cover_art ? ", only cover art" : "");
  }
  const AVCodec* decoder = avcodec_find_decoder(stream_->codecpar->codec_id);
  const char* name = avcodec_get_name(stream_->codecpar->codec_id);
  if (decoder == nullptr) throw FileError(file_, "FFmpeg has no decoder for its {} (codec: {})", noun(), name);

  codec_ = ffmpeg::own(avcodec_alloc_context3(decoder));
  int status = avcodec_parameters_to_context(codec_.get(), stream_->codecpar);
  codec_->pkt_timebase = stream_->time_base;
  codec_->max_pixels = max_image_pixels;
  constexpr int useful_threads = 8;  // each holds frames of its own
  codec_->thread_count = type_ == AVMEDIA_TYPE_VIDEO ? std::min(thread_count(), useful_threads) : 1;
  if (status >= 0) status = avcodec_open2(codec_.get(), decoder, nullptr);
  if (status < 0) throw FileError(file_, "the header of its {} ({}) is damaged", noun(), name);
}

void StreamDecoder::start_afresh() {
  attach(std::make_unique<Container>(file_));
  first_ = true;
  draining_ = finished_ = damaged_ = false;
  time_ = end_ = splice_offset_ = 0;
  advance();
  if (finished_ && damaged_) throw FileError(file_, "is damaged: none of its {} can be decoded", noun());
  if (finished_) throw FileError(file_, "has a header but no {}", noun());
  // A lone stream starts the clock with its first decoded frame; its stated start may include the codec's delay.
  if (container_->sound() == nullptr || container_->picture() == nullptr) {
    container_->start_clock_at(time_);
    end_ -= std::exchange(time_, 0);
  }
}

bool StreamDecoder::seek_before(double start) {
  // A sound codec needs some frames to settle. MPEG streams land between key frames, and so yield a frame too late.
  const double latest = type_ == AVMEDIA_TYPE_AUDIO ? start - 0.3 : start;
  for (double lead = 0; latest - lead > 0; lead = 4 * lead + 0.5) {
    if (!container_->seek(latest - lead)) continue;
    avcodec_flush_buffers(codec_.get());
    first_ = true;
    draining_ = finished_ = false;
    splice_offset_ = 0;
    advance();
    damaged_ = false;
    if (!finished_ && frame_->best_effort_timestamp != AV_NOPTS_VALUE && time_ <= latest) return true;
  }
  return false;
}

void StreamDecoder::advance() {
  constexpr int patience = 1000;  // a codec that fails this often without wanting input is stuck
  for (int failures = 0; !finished_;) {
    const int status = avcodec_receive_frame(codec_.get(), frame_.get());
    if (status >= 0) {
      time_frame();
      return;
    }
    if (status == AVERROR(ENOMEM)) throw std::bad_alloc();
    const bool hungry = status == AVERROR(EAGAIN);
    if (!hungry && status != AVERROR_EOF) damaged_ = true;
    failures = hungry ? 0 : failures + 1;
    finished_ = status == AVERROR_EOF || (hungry && draining_) || failures > patience;
    if (hungry && !draining_) feed_codec();
  }
}

void StreamDecoder::feed_codec() {
  const int status = container_->read(*stream_, *packet_);
  draining_ = status < 0;
  if (draining_ && status != AVERROR_EOF) damaged_ = true;
  // Plain samples of unstated length always end in a short packet, which is marked as corrupt.
  if ((packet_->flags & AV_PKT_FLAG_CORRUPT) != 0 && container_->stated_end(*stream_)) damaged_ = true;
  if (avcodec_send_packet(codec_.get(), draining_ ? nullptr : packet_.get()) < 0) damaged_ = true;
}

void StreamDecoder::time_frame() {
  double time = end_;
  if (frame_->best_effort_timestamp != AV_NOPTS_VALUE) {
    time = container_->time_of(*stream_, frame_->best_effort_timestamp) + splice_offset_;
  }
  // Where recordings were joined, timestamps start again or, in broadcast formats, leap ahead.
  const bool may_leap = (container_->format().iformat->flags & AVFMT_TS_DISCONT) != 0;
  if (!first_ && (time < time_ - 0.5 || (may_leap && time > end_ + 10))) {
    splice_offset_ += end_ - time;
    time = end_;
  }

  double duration = static_cast<double>(ffmpeg::duration(*frame_)) * av_q2d(stream_->time_base);
  if (type_ == AVMEDIA_TYPE_AUDIO) duration = 1.0 * frame_->nb_samples / std::max(frame_->sample_rate, 1);
  if (duration <= 0) duration = first_ || time <= time_ ? 1.0 / 25 : time - time_;

  if (frame_->decode_error_flags != 0) damaged_ = true;
  if (time + duration <= start_) damaged_ = false;  // before the part that was asked for
  time_ = time;
  end_ = time + duration;
  first_ = false;
}

Warnings StreamDecoder::warnings() const {
  constexpr double slack = 0.5;  // seconds by which sound and picture commonly differ in length
  const double stated = container_->stated_end(*stream_).value_or(0);
  if (finished_ && end_ < stated - (damaged_ ? negligible_time : slack)) {
    return {fmt::format("is cut short: its {} ends at {:.2f} s of {:.2f} s", noun(), end_, stated)};
  }
  if (finished_ && is_cut_short(file_)) return {fmt::format("is cut short: its {} ends at {:.2f} s", noun(), end_)};
  if (damaged_) return {fmt::format("is damaged or cut short: part of its {} cannot be decoded", noun())};
  return {};
}

}  // namespace limbic
