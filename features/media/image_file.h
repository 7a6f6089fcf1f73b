#pragma once

#include <vector>

#include "limbic/features/image.h"
#include "limbic/tensor/files.h"

namespace limbic {

/// A still image as it is displayed, with 1 or 3 channels. Transparent parts are white. Throws FileError if the file is
/// unreadable.
Image read_image(const Path& file, Index channels = 1);

void write_png(const Path& file, const Image& image);

/// The images in a folder of frames, in natural order, without hidden files. Throws FileError if there is none.
std::vector<Path> list_frames(const Path& folder);

}  // namespace limbic
