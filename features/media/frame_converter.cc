#include "limbic/features/media/frame_converter.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "limbic/features/media/limits.h"

namespace limbic {
namespace {

const AVPixFmtDescriptor& layout_of(const AVFrame& frame) {
  return *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
}

bool is_rgb(const AVPixFmtDescriptor& layout) {
  return (layout.flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) != 0;
}

/// Whether the first plane is the grey picture, a byte to a pixel.
bool has_luma_plane(const AVFrame& frame) {
  const AVPixFmtDescriptor& layout = layout_of(frame);
  return !is_rgb(layout) && layout.comp[0].depth == 8 && layout.comp[0].step == 1;
}

/// Untagged YUV is in the range 16 to 235; untagged grey is not.
bool is_full_range(const AVFrame& frame) {
  const AVPixFmtDescriptor& layout = layout_of(frame);
  if (frame.color_range != AVCOL_RANGE_UNSPECIFIED) return frame.color_range == AVCOL_RANGE_JPEG;
  return is_rgb(layout) || layout.nb_components < 3 || std::string_view(layout.name).starts_with("yuvj");
}

Image copy_first_plane(const AVFrame& frame, Index channels) {
  Image image{frame.width, frame.height, channels};
  image.pixels.reserve(image.height * image.width * channels);
  for (Index y = 0; y < image.height; ++y) {
    const std::uint8_t* row = frame.data[0] + y * frame.linesize[0];
    image.pixels.insert(image.pixels.end(), row, row + image.width * channels);
  }
  return image;
}

/// y = round((y - 16) * 255/219). With 255/219 = 1 + 42/256 this fits in 16-bit lanes, and is within 0.6 of exact.
void expand_range(std::vector<std::uint8_t>& luma) {
  for (std::uint8_t& y : luma) {
    const std::uint8_t above_black = std::min<std::uint8_t>(std::max<std::uint8_t>(y, 16), 235) - 16;
    y = above_black + (static_cast<std::uint16_t>(above_black * 42 + 138) >> 8);
  }
}

}  // namespace

FrameConverter::FrameConverter(Path file, const Container& container, Index channels)
    : file_(std::move(file)), stream_(*container.picture()), channels_(channels) {
  if (const std::uint8_t* matrix = ffmpeg::display_matrix(stream_)) {
    stream_orientation_ = orientation_of_display_matrix(matrix);
  }
}

Index FrameConverter::square_width(Index width, AVRational codec_aspect) const {
  // The container's word overrules the codec's.
  const double aspect = av_q2d(stream_.sample_aspect_ratio.num > 0 ? stream_.sample_aspect_ratio : codec_aspect);
  const bool plausible = aspect >= 0.1 && aspect <= 10;
  return plausible ? std::max<Index>(std::llround(static_cast<double>(width) * aspect), 1) : width;
}

Orientation FrameConverter::orientation(const AVFrame& frame) const {
  if (stream_orientation_) return *stream_orientation_;
  if (const AVFrameSideData* side = av_frame_get_side_data(&frame, AV_FRAME_DATA_DISPLAYMATRIX)) {
    return orientation_of_display_matrix(side->data);
  }
  const AVDictionaryEntry* exif = av_dict_get(frame.metadata, "Orientation", nullptr, 0);
  return exif == nullptr ? Orientation{} : exif_orientation(std::atoi(exif->value));
}

std::array<Index, 2> FrameConverter::stated_size() const {
  const AVCodecParameters& codec = *stream_.codecpar;
  std::array<Index, 2> size{square_width(codec.width, codec.sample_aspect_ratio), codec.height};
  if (stream_orientation_ && stream_orientation_->transpose) std::swap(size[0], size[1]);
  return size;
}

Image FrameConverter::convert(const AVFrame& frame) {
  const Index width = square_width(frame.width, frame.sample_aspect_ratio);
  check_image_size(file_, width, frame.height);
  const bool direct = channels_ == 1 && has_luma_plane(frame) && width == frame.width && !ffmpeg::is_interlaced(frame);
  Image image = copy_first_plane(direct ? frame : scale(frame, static_cast<int>(width)), channels_);
  if (direct && !is_full_range(frame)) expand_range(image.pixels);
  return oriented(std::move(image), orientation(frame));
}

const AVFrame& FrameConverter::scale(const AVFrame& frame, int width) {
  // The two fields of an interlaced frame show different moments. The upper one is stretched to the whole height.
  const int fields = ffmpeg::is_interlaced(frame) && frame.height > 1 ? 2 : 1;
  const ffmpeg::PixelLayout from{frame.format, frame.width, frame.height / fields, is_full_range(frame)};
  const ffmpeg::PixelLayout to{channels_ == 1 ? AV_PIX_FMT_GRAY8 : AV_PIX_FMT_RGB24, width, frame.height};

  if (std::pair(from, to) != scaler_layouts_) {
    scaler_ = ffmpeg::make_scaler(from, to, SWS_BICUBIC | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT);
    if (scaler_ == nullptr) throw FileError(file_, "cannot convert its pixels ({})", layout_of(frame).name);
    if (channels_ == 3 && !is_rgb(layout_of(frame))) {
      constexpr int unchanged = 1 << 16;  // contrast and saturation
      const int* matrix = sws_getCoefficients(frame.colorspace);
      sws_setColorspaceDetails(scaler_.get(), matrix, from.full_range ? 1 : 0, matrix, 1, 0, unchanged, unchanged);
    }
    scaled_ = ffmpeg::make_frame(to);
    scaler_layouts_ = {from, to};
  }

  std::array<int, 4> strides{};
  for (int plane = 0; plane < 4; ++plane) strides[plane] = fields * frame.linesize[plane];
  sws_scale(scaler_.get(), frame.data, strides.data(), 0, from.height, scaled_->data, scaled_->linesize);
  return *scaled_;
}

}  // namespace limbic
