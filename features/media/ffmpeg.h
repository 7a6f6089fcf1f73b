#pragma once

// FFmpeg 5.1 and later, for this folder's sources only.

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <libswresample/swresample.h>
#include <libswscale/swscale.h>
}

#include <cstdint>
#include <memory>
#include <mutex>
#include <new>
#include <string>

namespace limbic::ffmpeg {

struct Free {
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVFormatContext* format) const { avformat_close_input(&format); }
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVIOContext* file) const { avio_close(file); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(SwrContext* converter) const { swr_free(&converter); }
  void operator()(SwsContext* scaler) const { sws_freeContext(scaler); }
};

template <class T>
using Owned = std::unique_ptr<T, Free>;

template <class T>
Owned<T> own(T* allocated) {
  if (allocated == nullptr) throw std::bad_alloc();
  return Owned<T>(allocated);
}

/// FFmpeg prints to the terminal unless it is told not to, and has one such setting for the whole process.
inline void silence_log() {
  static std::once_flag once;
  std::call_once(once, av_log_set_level, AV_LOG_QUIET);
}

inline std::string error_text(int code) {
  char text[AV_ERROR_MAX_STRING_SIZE] = {};
  return av_make_error_string(text, sizeof text, code);
}

struct PixelLayout {
  int format = AV_PIX_FMT_NONE;
  int width = 0;
  int height = 0;
  bool full_range = true;
  bool operator==(const PixelLayout&) const = default;
};

inline Owned<AVFrame> make_frame(const PixelLayout& layout) {
  Owned<AVFrame> frame = own(av_frame_alloc());
  frame->format = layout.format;
  frame->width = layout.width;
  frame->height = layout.height;
  if (av_frame_get_buffer(frame.get(), 0) < 0) throw std::bad_alloc();
  return frame;
}

/// Null if there is no such conversion. Unlike sws_getContext, this sets the ranges before a plain copy is chosen.
inline Owned<SwsContext> make_scaler(const PixelLayout& from, const PixelLayout& to, int flags) {
  Owned<SwsContext> scaler = own(sws_alloc_context());
  const auto set = [&](const char* name, int value) { av_opt_set_int(scaler.get(), name, value, 0); };
  set("src_format", from.format);
  set("srcw", from.width);
  set("srch", from.height);
  set("src_range", from.full_range ? 1 : 0);
  set("dst_format", to.format);
  set("dstw", to.width);
  set("dsth", to.height);
  set("dst_range", to.full_range ? 1 : 0);
  set("sws_flags", flags);
  return sws_init_context(scaler.get(), nullptr, nullptr) < 0 ? nullptr : std::move(scaler);
}

// What moved in FFmpeg 6.1.
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
inline std::int64_t duration(const AVFrame& frame) { return frame.duration; }
inline bool is_interlaced(const AVFrame& frame) { return (frame.flags & AV_FRAME_FLAG_INTERLACED) != 0; }
inline const std::uint8_t* display_matrix(const AVStream& stream) {
  const AVPacketSideData* side = av_packet_side_data_get(
      stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
  return side == nullptr ? nullptr : side->data;
}
#else
inline std::int64_t duration(const AVFrame& frame) { return frame.pkt_duration; }
inline bool is_interlaced(const AVFrame& frame) { return frame.interlaced_frame != 0; }
inline const std::uint8_t* display_matrix(const AVStream& stream) {
  return av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr);
}
#endif

}  // namespace limbic::ffmpeg
