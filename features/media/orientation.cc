#include "limbic/features/media/orientation.h"

#include <array>
#include <cmath>
#include <cstring>
#include <utility>

#include "limbic/features/media/bytes.h"

namespace limbic {
namespace {

using namespace std::string_view_literals;

/// JPEG is a row of segments: 0xff, a marker, then a size that counts itself. The scan (0xda) ends the headers.
std::string_view exif_of_jpeg(std::string_view bytes) {
  for (bytes = bytes_from(bytes, 2); bytes.starts_with('\xff') && !bytes.starts_with("\xff\xda");) {
    if (bytes.starts_with("\xff\xe1") && bytes_from(bytes, 4).starts_with("Exif\0\0"sv)) return bytes_from(bytes, 10);
    const bool padding = bytes.starts_with("\xff\xff");
    bytes = bytes_from(bytes, padding ? 1 : 2 + number_at(bytes, 2, 2));
  }
  return {};
}

/// PNG is a row of chunks: size, name, data, checksum.
std::string_view exif_of_png(std::string_view bytes) {
  for (bytes = bytes_from(bytes, 8); !bytes.empty(); bytes = bytes_from(bytes, 12 + number_at(bytes, 0, 4))) {
    if (bytes_from(bytes, 4).starts_with("eXIf")) return bytes_from(bytes, 8);
  }
  return {};
}

template <int Channels>
void copy_pixels(const std::uint8_t* first, Index x_step, Index y_step, Image& shown) {
  const Index width = shown.width;
  std::uint8_t* output = shown.pixels.data();
  for (Index y = 0; y < shown.height; ++y) {
    for (Index x = 0; x < width; ++x, output += Channels)
      std::memcpy(output, first + y * y_step + x * x_step, Channels);
  }
}

}  // namespace

Orientation exif_orientation(int value) {
  return {.transpose = value >= 5 && value <= 8,
          .flip_x = value == 2 || value == 3 || value == 6 || value == 7,
          .flip_y = value == 3 || value == 4 || value == 7 || value == 8};
}

Orientation orientation_of_image_file(std::string_view bytes) {
  std::string_view exif;
  if (bytes.starts_with("\xff\xd8")) exif = exif_of_jpeg(bytes);
  if (bytes.starts_with("\x89PNG")) exif = exif_of_png(bytes);

  // EXIF starts with its byte order and the place of a directory: a count, then 12-byte entries.
  constexpr std::uint64_t orientation_tag = 274;
  const bool big_endian = exif.starts_with("MM");
  const std::uint64_t directory = number_at(exif, 4, 4, big_endian);
  for (std::uint64_t i = 0; i < number_at(exif, directory, 2, big_endian); ++i) {
    const std::uint64_t entry = directory + 2 + 12 * i;
    if (number_at(exif, entry, 2, big_endian) == orientation_tag) {
      return exif_orientation(static_cast<int>(number_at(exif, entry + 8, 2, big_endian)));
    }
  }
  return {};
}

Orientation orientation_of_display_matrix(const std::uint8_t* matrix) {
  std::array<std::int32_t, 9> m{};
  std::memcpy(m.data(), matrix, sizeof m);
  // The stored point (p, q) is shown at (m0 p + m3 q, m1 p + m4 q).
  if (std::abs(1.0 * m[1]) > std::abs(1.0 * m[0])) return {.transpose = true, .flip_x = m[3] < 0, .flip_y = m[1] < 0};
  return {.flip_x = m[0] < 0, .flip_y = m[4] < 0};
}

Image oriented(Image stored, Orientation orientation) {
  if (!orientation.transpose && !orientation.flip_x && !orientation.flip_y) return stored;
  Image shown{stored.width, stored.height, stored.channels, std::vector<std::uint8_t>(stored.pixels.size())};
  // How far a step right or down in the shown picture goes in the stored one.
  Index x_step = stored.channels;
  Index y_step = stored.channels * stored.width;
  if (orientation.transpose) {
    std::swap(shown.width, shown.height);
    std::swap(x_step, y_step);
  }
  const std::uint8_t* first = stored.pixels.data();
  if (orientation.flip_x) first += (shown.width - 1) * std::exchange(x_step, -x_step);
  if (orientation.flip_y) first += (shown.height - 1) * std::exchange(y_step, -y_step);
  (shown.channels == 1 ? copy_pixels<1> : copy_pixels<3>)(first, x_step, y_step, shown);
  return shown;
}

}  // namespace limbic
