#pragma once

#include <map>
#include <string>
#include <string_view>

#include "limbic/tensor/files.h"
#include "limbic/tensor/tensor.h"

namespace limbic {

using NamedTensors = std::map<std::string, Tensor>;

/// The contents of a safetensors file.
struct TensorFile {
  NamedTensors tensors;
  std::map<std::string, std::string> metadata;
};

/// Writes atomically. A checksum of the tensors and metadata goes into the metadata, as "limbic.checksum".
void save_safetensors(const Path& file, const TensorFile& contents, Durability durability = Durability::synced);

/// Reads F32, I32 and U8 tensors onto the CPU, and I64 as int32. Throws FileError if the file is cut short, is
/// malformed, or does not match the checksum that it carries.
TensorFile load_safetensors(const Path& file);

}  // namespace limbic
