#pragma once

#include <vector>

#include "limbic/tensor/files.h"

namespace limbic {

/// Whether this is a hidden file or folder, or one that an operating system or archiver leaves behind.
bool is_clutter(const Path& name);

/// Every file below a folder whose extension is that of a sound, video or image, relative to the folder and in natural
/// order. Links are followed, but no folder is entered twice. Throws FileError if a folder cannot be read.
std::vector<Path> media_files_below(const Path& folder);

}  // namespace limbic
