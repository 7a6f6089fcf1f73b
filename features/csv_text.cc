#include "limbic/features/csv_text.h"

namespace limbic {

std::string csv_field(std::string_view text) {
  const std::size_t first_visible = text.find_first_not_of(' ');
  const bool formula = first_visible != text.npos && text.find_first_of("=+-@\t\r") == first_visible;
  // Semicolons and tabs count too, because some spreadsheets split at them.
  const bool quoted = text.find_first_of(",;\t\"\r\n") != text.npos || text.starts_with(' ') || text.ends_with(' ');
  std::string field = quoted ? "\"" : "";
  if (formula) field += '\'';
  for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
  if (quoted) field += '"';
  return field;
}

}  // namespace limbic
