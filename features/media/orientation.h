#pragma once

#include <cstdint>
#include <string_view>

#include "limbic/features/image.h"

namespace limbic {

/// How stored pixels become the displayed picture: swap the axes, then mirror.
struct Orientation {
  bool transpose = false;
  bool flip_x = false;
  bool flip_y = false;
};

/// From the EXIF value 1 to 8; any other means upright.
Orientation exif_orientation(int value);
/// From the EXIF block of a JPEG or PNG file's bytes, if there is one.
Orientation orientation_of_image_file(std::string_view bytes);
/// From a video's display matrix (nine 32-bit integers), to the nearest quarter turn.
Orientation orientation_of_display_matrix(const std::uint8_t* matrix);

Image oriented(Image stored, Orientation orientation);

}  // namespace limbic
