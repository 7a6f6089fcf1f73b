#pragma once

#include <string>
#include <string_view>

#include "limbic/tensor/files.h"

namespace limbic {

/// The first bytes of a file, which tell its format. Throws FileError if the file is missing, unreadable or empty, or
/// stands in for the real one (a Git LFS pointer, macOS metadata).
std::string read_signature(const Path& file);

/// Whether the file lacks bytes that its own structure promises. Most decoders just stop there, and say nothing.
bool is_cut_short(const Path& file);

/// Why no decoder can open this file. Decoders say little more than "invalid data", so this looks at the bytes.
std::string why_unreadable(const Path& file);

}  // namespace limbic
