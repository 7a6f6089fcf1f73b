#include <algorithm>
#include <cctype>
#include <string>

#include "limbic/features/media/probe.h"

namespace limbic {

MediaKind media_kind(const Path& file) {
  constexpr std::string_view sound =
      ".wav .wave .flac .mp3 .mp2 .m4a .m4b .aac .ogg .oga .opus .spx .aif .aiff .aifc .au .snd .caf .w64 .rf64 .bwf "
      ".sph .nist .wma .amr .ac3 .mka .weba .wv .ape .3ga ";
  constexpr std::string_view video =
      ".mp4 .m4v .mov .qt .avi .mkv .webm .flv .f4v .wmv .asf .mpg .mpeg .m2v .vob .ts .mts .m2ts .3gp .3g2 .ogv .mxf "
      ".dv .y4m .mjpeg .h264 .gif ";
  constexpr std::string_view image =
      ".jpg .jpeg .jpe .jfif .png .bmp .pgm .ppm .pbm .pnm .tif .tiff .webp .avif .heic .heif ";

  std::string extension = file.extension().string() + ' ';
  std::ranges::transform(extension, extension.begin(), [](unsigned char c) { return std::tolower(c); });
  const auto among = [&](std::string_view list) {
    return file.has_extension() && list.find(extension) != std::string_view::npos;
  };
  if (among(sound)) return MediaKind::sound;
  if (among(video)) return MediaKind::video;
  return among(image) ? MediaKind::image : MediaKind::other;
}

}  // namespace limbic
