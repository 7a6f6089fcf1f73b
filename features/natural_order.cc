#include "limbic/features/natural_order.h"

#include <algorithm>

namespace limbic {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

int lower_case(unsigned char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

/// Removes the digits at the front of `text`, and returns them without leading zeros.
std::string_view take_number(std::string_view& text) {
  std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
  return digits;
}

}  // namespace

bool natural_less(std::string_view a, std::string_view b) {
  const bool bytes_less = a < b;
  while (!a.empty() && !b.empty()) {
    if (is_digit(a[0]) && is_digit(b[0])) {
      const std::string_view x = take_number(a);
      const std::string_view y = take_number(b);
      if (x != y) return x.size() == y.size() ? x < y : x.size() < y.size();
    } else {
      if (lower_case(a[0]) != lower_case(b[0])) return lower_case(a[0]) < lower_case(b[0]);
      a.remove_prefix(1);
      b.remove_prefix(1);
    }
  }
  return a.empty() == b.empty() ? bytes_less : a.empty();
}

}  // namespace limbic
