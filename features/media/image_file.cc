#include "limbic/features/media/image_file.h"

#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include <algorithm>
#include <climits>
#include <memory>

#include "limbic/features/media/bytes.h"
#include "limbic/features/media/diagnosis.h"
#include "limbic/features/media/frame_converter.h"
#include "limbic/features/media/limits.h"
#include "limbic/features/media/probe.h"
#include "limbic/features/media/stream_decoder.h"
#include "limbic/features/natural_order.h"

namespace limbic {
namespace {

/// Nothing if the bytes are not in a form that stb_image reads.
std::optional<Image> decode_with_stb(const Path& file, std::string_view bytes, Index channels) {
  const bool png = bytes.starts_with("\x89PNG");
  if (!png && !bytes.starts_with("\xff\xd8") && !bytes.starts_with("BM")) return std::nullopt;
  if (bytes.size() > INT_MAX) throw FileError(file, "is over 2 GB, the limit for an image");
  if (png) {  // stb_image gives no size for the largest
    check_image_size(file, static_cast<Index>(number_at(bytes, 16, 4)), static_cast<Index>(number_at(bytes, 20, 4)));
  }
  const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const int size = static_cast<int>(bytes.size());
  int width = 0;
  int height = 0;
  int stored_channels = 0;
  if (stbi_info_from_memory(data, size, &width, &height, &stored_channels) == 0) return std::nullopt;
  check_image_size(file, width, std::abs(Index{height}));

  if (bytes.starts_with("BM") && is_cut_short(file)) throw FileError(file, "the image is cut short");

  const bool alpha = stored_channels % 2 == 0;
  const int loaded = static_cast<int>(channels) + (alpha ? 1 : 0);
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load_from_memory(data, size, &width, &height, &stored_channels, loaded), stbi_image_free);
  if (pixels == nullptr && bytes.starts_with("BM")) return std::nullopt;  // run-length coded
  if (pixels == nullptr) throw FileError(file, "the image is damaged or cut short");

  const Index count = Index{width} * height;
  Image image{width, height, channels, {pixels.get(), pixels.get() + count * channels}};
  for (Index i = 0; alpha && i < count; ++i) {
    const stbi_uc* pixel = pixels.get() + i * loaded;
    for (Index c = 0; c < channels; ++c) {
      image.pixels[i * channels + c] = 255 - ((255 - pixel[c]) * pixel[channels] + 127) / 255;
    }
  }
  return oriented(std::move(image), orientation_of_image_file(bytes));
}

}  // namespace

Image read_image(const Path& file, Index channels) {
  check_image_channels(channels);
  if (std::optional<Image> image = decode_with_stb(file, MappedFile(file).bytes(), channels)) return std::move(*image);
  const StreamDecoder decoder(file, AVMEDIA_TYPE_VIDEO, 0);
  return FrameConverter(file, decoder.container(), channels).convert(*decoder.frame());
}

void write_png(const Path& file, const Image& image) {
  check_image_channels(image.channels);
  check_image_size(file, image.width, image.height);
  if (image.pixels.empty() || std::ssize(image.pixels) != image.height * image.width * image.channels) {
    throw Error("write_png: {} bytes are not a {}x{} picture", image.pixels.size(), image.width, image.height);
  }
  std::string bytes;
  const auto append = [](void* output, void* data, int size) {
    static_cast<std::string*>(output)->append(static_cast<const char*>(data), size);
  };
  if (stbi_write_png_to_func(append, &bytes, static_cast<int>(image.width), static_cast<int>(image.height),
                             static_cast<int>(image.channels), image.pixels.data(), 0) == 0) {
    throw std::bad_alloc();
  }
  write_file(file, bytes);
}

std::vector<Path> list_frames(const Path& folder) {
  std::vector<Path> frames;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    const bool hidden = entry->path().filename().native().starts_with('.');
    if (!hidden && media_kind(entry->path()) == MediaKind::image) frames.push_back(entry->path());
  }
  if (error) throw FileError(folder, "cannot read it: {}", error.message());
  if (frames.empty()) throw FileError(folder, "is a folder with no images in it");
  std::ranges::sort(frames, natural_less, [](const Path& frame) -> std::string_view { return frame.native(); });
  return frames;
}

}  // namespace limbic
