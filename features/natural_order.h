#pragma once

#include <string_view>

namespace limbic {

/// The order in which people list names: numbers by value ("frame2" before "frame10"), ASCII letters without regard to
/// case. Names that tie ("a01", "A1") are ordered by their bytes, so only equal names are equivalent.
bool natural_less(std::string_view a, std::string_view b);

}  // namespace limbic
