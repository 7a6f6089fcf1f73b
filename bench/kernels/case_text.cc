#include "bench/kernels/case_text.h"

#include <fmt/format.h>

#include <charconv>
#include <sstream>

#include "limbic/kernels/error.h"

namespace limbic::bench {

CaseText::CaseText(const std::string& text) : text_(text) {
  std::istringstream words(text);
  words >> op_;
  for (std::string word; words >> word;) {
    if (const std::size_t equals = word.find('='); equals != word.npos) {
      values_[word.substr(0, equals)] = number(word.substr(equals + 1));
      continue;
    }
    Shape& shape = shapes_.emplace_back();
    std::istringstream sizes(word);
    for (std::string size; std::getline(sizes, size, 'x');) shape = shape + Shape{number(size)};
    if (shape.count() == 0) fail("a size is 0");
  }
  if (shapes_.empty()) fail("it needs an op and a shape, such as \"tanh 32x1000\"");
}

const Shape& CaseText::shape(int low_rank, int high_rank, std::string_view layout) const {
  if (shapes_.size() > 1 || shapes_[0].rank() < low_rank || shapes_[0].rank() > high_rank) {
    fail(fmt::format("{} takes one shape, {}", op_, layout));
  }
  return shapes_[0];
}

Index CaseText::take(const std::string& key, Index otherwise) {
  known_keys_ += (known_keys_.empty() ? "" : ", ") + key;
  const auto given = values_.extract(key);
  return given ? given.mapped() : otherwise;
}

void CaseText::finish() const {
  if (values_.empty()) return;
  fail(fmt::format("{} has no key \"{}\"; it has {}", op_, values_.begin()->first,
                   known_keys_.empty() ? "none" : known_keys_));
}

void CaseText::fail(std::string_view problem) const { throw UsageError("case \"{}\": {}", text_, problem); }

Index CaseText::number(const std::string& digits) const {
  Index value = -1;
  const char* end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ptr != end || value < 0) {
    fail(fmt::format("\"{}\" is no whole number", digits));
  }
  return value;
}

std::string as_typed(const Shape& shape) { return fmt::format("{}", fmt::join(shape.begin(), shape.end(), "x")); }

}  // namespace limbic::bench
