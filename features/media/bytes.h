#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace limbic {

// Reading file headers, which may end anywhere.

inline std::string_view bytes_from(std::string_view bytes, std::uint64_t offset) {
  return bytes.substr(std::min<std::uint64_t>(offset, bytes.size()));
}

/// The unsigned number of `size` bytes at `offset`, or 0 if the bytes end before it.
inline std::uint64_t number_at(std::string_view bytes, std::uint64_t offset, std::size_t size, bool big_endian = true) {
  bytes = bytes_from(bytes, offset);
  if (bytes.size() < size) return 0;
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < size; ++i) {
    value = value << 8 | static_cast<unsigned char>(bytes[big_endian ? i : size - 1 - i]);
  }
  return value;
}

}  // namespace limbic
