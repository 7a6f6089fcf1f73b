#include <algorithm>
#include <vector>

#include "limbic/features/media/ffmpeg.h"
#include "limbic/features/media/limits.h"
#include "limbic/features/media/pcm.h"
#include "limbic/features/media/video.h"

namespace limbic {
namespace {

/// A container that is being written to memory.
struct FreeMuxer {
  void operator()(AVFormatContext* format) const {
    std::uint8_t* bytes = nullptr;
    if (format->pb != nullptr) avio_close_dyn_buf(format->pb, &bytes);
    av_free(bytes);
    avformat_free_context(format);
  }
};

class VideoEncoder {
 public:
  /// With a sample rate of 0 there is no sound stream.
  VideoEncoder(const Path& file, const Image& first, int frame_rate, int sample_rate)
      : file_(file), sample_rate_(sample_rate) {
    const Path extension = file.extension();
    if (extension != ".avi" && extension != ".mkv" && extension != ".mov") {
      throw FileError(file, "video is written as .avi, .mkv or .mov");
    }
    AVFormatContext* format = nullptr;
    check(avformat_alloc_output_context2(&format, nullptr, nullptr, ("video" + extension.string()).c_str()));
    format_.reset(format);
    format->flags |= AVFMT_FLAG_BITEXACT;  // no version strings or random ids
    check(avio_open_dyn_buf(&format->pb));
    format->pb->seekable = AVIO_SEEKABLE_NORMAL;  // so that the lengths and the index are written
    add_picture_stream(first, frame_rate);
    if (sample_rate > 0) add_sound_stream();
    check(avformat_write_header(format, nullptr));
  }

  void add_frame(const Image& image) {
    // swscale reads and writes a little past the end of a row, which a frame's own buffers allow.
    const Index row_size = image.width * image.channels;
    for (Index y = 0; y < image.height; ++y) {
      std::copy_n(&image.pixels[y * row_size], row_size, input_->data[0] + y * input_->linesize[0]);
    }
    check(av_frame_make_writable(frame_.get()));
    sws_scale(scaler_.get(), input_->data, input_->linesize, 0, frame_->height, frame_->data, frame_->linesize);
    encode(frame_.get());
    ++frame_->pts;
  }

  void add_sound(std::span<const float> samples) {
    if (samples.empty()) return;
    check(av_new_packet(packet_.get(), static_cast<int>(2 * samples.size())));
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const std::int16_t pcm = to_pcm16(samples[i]);
      packet_->data[2 * i] = static_cast<std::uint8_t>(pcm);
      packet_->data[2 * i + 1] = static_cast<std::uint8_t>(pcm >> 8);
    }
    packet_->pts = packet_->dts = samples_written_;
    packet_->duration = std::ssize(samples);
    packet_->flags = AV_PKT_FLAG_KEY;
    samples_written_ += packet_->duration;
    write_packet(1, {1, sample_rate_});
  }

  void finish() {
    encode(nullptr);
    check(av_write_trailer(format_.get()));
    std::uint8_t* bytes = nullptr;
    const int size = avio_get_dyn_buf(format_->pb, &bytes);
    write_file(file_, {reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size)});
  }

 private:
  void check(int status) const {
    if (status < 0) throw FileError(file_, "cannot encode it: {}", ffmpeg::error_text(status));
  }

  AVStream& new_stream() {
    AVStream* stream = avformat_new_stream(format_.get(), nullptr);
    if (stream == nullptr) throw std::bad_alloc();
    return *stream;
  }

  void add_picture_stream(const Image& first, int frame_rate) {
    constexpr int quantiser = 3;  // 2 is the finest, 31 the coarsest
    codec_ = ffmpeg::own(avcodec_alloc_context3(avcodec_find_encoder(AV_CODEC_ID_MPEG4)));
    const int width = codec_->width = static_cast<int>(first.width);
    const int height = codec_->height = static_cast<int>(first.height);
    codec_->pix_fmt = AV_PIX_FMT_YUV420P;
    codec_->time_base = {1, frame_rate};
    codec_->gop_size = frame_rate;
    codec_->flags |= AV_CODEC_FLAG_QSCALE | AV_CODEC_FLAG_BITEXACT;
    if ((format_->oformat->flags & AVFMT_GLOBALHEADER) != 0) codec_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    check(avcodec_open2(codec_.get(), nullptr, nullptr));

    AVStream& stream = new_stream();
    stream.time_base = codec_->time_base;
    stream.avg_frame_rate = {frame_rate, 1};
    check(avcodec_parameters_from_context(stream.codecpar, codec_.get()));

    const ffmpeg::PixelLayout from{first.channels == 1 ? AV_PIX_FMT_GRAY8 : AV_PIX_FMT_RGB24, width, height};
    const ffmpeg::PixelLayout to{codec_->pix_fmt, width, height, false};
    scaler_ = ffmpeg::make_scaler(from, to, SWS_BILINEAR);
    if (scaler_ == nullptr) check(AVERROR(EINVAL));
    input_ = ffmpeg::make_frame(from);
    frame_ = ffmpeg::make_frame(to);
    frame_->pts = 0;
    frame_->quality = quantiser * FF_QP2LAMBDA;
  }

  void add_sound_stream() {
    AVStream& stream = new_stream();
    stream.time_base = {1, sample_rate_};
    AVCodecParameters& codec = *stream.codecpar;
    codec.codec_type = AVMEDIA_TYPE_AUDIO;
    codec.codec_id = AV_CODEC_ID_PCM_S16LE;
    codec.sample_rate = sample_rate_;
    codec.bits_per_coded_sample = 16;
    codec.block_align = 2;
    codec.bit_rate = 16 * Index{sample_rate_};
    av_channel_layout_default(&codec.ch_layout, 1);
  }

  /// Null drains the encoder.
  void encode(const AVFrame* frame) {
    check(avcodec_send_frame(codec_.get(), frame));
    int status = 0;
    while ((status = avcodec_receive_packet(codec_.get(), packet_.get())) >= 0) {
      packet_->duration = 1;
      write_packet(0, codec_->time_base);
    }
    if (status != AVERROR(EAGAIN) && status != AVERROR_EOF) check(status);
  }

  void write_packet(int stream, AVRational time_base) {
    packet_->stream_index = stream;
    av_packet_rescale_ts(packet_.get(), time_base, format_->streams[stream]->time_base);
    check(av_interleaved_write_frame(format_.get(), packet_.get()));
  }

  Path file_;
  int sample_rate_;
  Index samples_written_ = 0;
  std::unique_ptr<AVFormatContext, FreeMuxer> format_;
  ffmpeg::Owned<AVCodecContext> codec_;
  ffmpeg::Owned<SwsContext> scaler_;
  ffmpeg::Owned<AVFrame> input_;
  ffmpeg::Owned<AVFrame> frame_;
  ffmpeg::Owned<AVPacket> packet_ = ffmpeg::own(av_packet_alloc());
};

}  // namespace

void write_video(const Path& file, std::span<const Image> frames, int frame_rate, std::span<const float> samples,
                 int sample_rate) {
  if (frames.empty() || frame_rate < 1) throw Error("write_video: there must be frames, and a positive frame rate");
  const Image& first = frames.front();
  check_image_channels(first.channels);
  check_image_size(file, first.width, first.height);
  check_sound_format(file, sample_rate, 1);

  ffmpeg::silence_log();
  VideoEncoder encoder(file, first, frame_rate, samples.empty() ? 0 : sample_rate);
  const std::size_t samples_per_frame = ceil_div(sample_rate, frame_rate);
  for (const Image& frame : frames) {
    if (frame.width != first.width || frame.height != first.height || frame.channels != first.channels ||
        std::ssize(frame.pixels) != frame.height * frame.width * frame.channels) {
      throw Error("write_video: not every frame is {}x{}x{}", first.width, first.height, first.channels);
    }
    encoder.add_frame(frame);
    const std::size_t count = std::min(samples_per_frame, samples.size());
    encoder.add_sound(samples.first(count));
    samples = samples.subspan(count);
  }
  encoder.add_sound(samples);
  encoder.finish();
}

}  // namespace limbic
