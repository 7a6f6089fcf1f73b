#pragma once

#include <string>
#include <string_view>

namespace limbic {

/// Users' text as one CSV field, quoted where RFC 4180 needs it. Text that a spreadsheet would run as a formula (it
/// starts with = + - @, a tab or a return) gets a leading apostrophe. Not for numbers.
std::string csv_field(std::string_view text);

}  // namespace limbic
