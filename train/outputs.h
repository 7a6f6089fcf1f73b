#pragma once

#include "limbic/tensor/files.h"

namespace limbic {

/// Throws now the FileError that writing `file` would throw after the work. The file is left as it is.
void check_writable(const Path& file);

}  // namespace limbic
