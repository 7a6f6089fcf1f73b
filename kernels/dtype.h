#pragma once

#include <cstdint>
#include <type_traits>

#include "limbic/kernels/index.h"

namespace limbic {

/// Arithmetic is in float32. The others hold labels, indices and pixels.
enum class DType { float32, int32, uint8 };

template <class T>
concept Element = std::is_same_v<T, float> || std::is_same_v<T, std::int32_t> || std::is_same_v<T, std::uint8_t>;

template <Element T>
inline constexpr DType dtype_of = std::is_same_v<T, float>          ? DType::float32
                                  : std::is_same_v<T, std::int32_t> ? DType::int32
                                                                    : DType::uint8;

constexpr Index size_of(DType dtype) { return dtype == DType::uint8 ? 1 : 4; }

constexpr const char* name_of(DType dtype) {
  return dtype == DType::float32 ? "float32" : dtype == DType::int32 ? "int32" : "uint8";
}

/// Calls body with a value of the C++ type that dtype stands for.
template <class Body>
void with_element_type(DType dtype, const Body& body) {
  switch (dtype) {
    case DType::float32: return body(float{});
    case DType::int32: return body(std::int32_t{});
    case DType::uint8: return body(std::uint8_t{});
  }
}

}  // namespace limbic
