#include "limbic/datasets/text.h"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>

namespace limbic {
namespace {

icu::UnicodeString from_utf8(std::string_view text) { return icu::UnicodeString::fromUTF8(text); }

std::string to_utf8(const icu::UnicodeString& text) {
  std::string bytes;
  return text.toUTF8String(bytes);
}

}  // namespace

std::string read_text(const Path& file) {
  constexpr std::size_t limit = 256 << 20;
  const MappedFile mapped(file);
  const std::string_view bytes = mapped.bytes();
  if (bytes.size() > limit) throw FileError(file, "is over {} MB, the limit for a text file", limit >> 20);
  if (bytes.empty()) return {};
  int mark = 0;
  UErrorCode status = U_ZERO_ERROR;
  const char* encoding = ucnv_detectUnicodeSignature(bytes.data(), bytes.size(), &mark, &status);
  const std::string_view body = bytes.substr(mark);
  const std::string text =
      to_utf8(icu::UnicodeString(body.data(), body.size(), encoding != nullptr ? encoding : "UTF-8"));

  std::string lines;
  lines.reserve(text.size());
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\r' || text[i + 1] != '\n') lines += text[i] == '\r' ? '\n' : text[i];
  }
  return lines;
}

std::string trimmed(std::string_view text) {
  const icu::UnicodeString letters = from_utf8(text);
  int begin = 0;
  int end = letters.length();
  while (begin < end && u_isUWhiteSpace(letters[begin])) ++begin;
  while (begin < end && u_isUWhiteSpace(letters[end - 1])) --end;
  return to_utf8(letters.tempSubStringBetween(begin, end));
}

std::string case_folded(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* folding = icu::Normalizer2::getNFKCCasefoldInstance(status);
  if (U_FAILURE(status)) throw Error("the Unicode library lacks its data: {}", u_errorName(status));
  return to_utf8(folding->normalize(from_utf8(text), status));
}

std::string name_key(std::string_view name) {
  std::string key = case_folded(name);  // which also turns no-break spaces into plain ones
  std::erase_if(key, [](char letter) { return letter == ' ' || letter == '\t' || letter == '\n'; });
  if (!key.empty() && key.find_first_not_of("0123456789") == key.npos) {
    key.erase(0, std::min(key.find_first_not_of('0'), key.size() - 1));
  }
  return key;
}

std::string listed(std::span<const std::string> names, Index most) {
  std::string list;
  const Index shown = std::min<Index>(std::ssize(names), most);
  for (Index i = 0; i < shown; ++i) list += (i > 0 ? ", " : "") + names[i];
  if (shown < std::ssize(names)) list += fmt::format(" and {} more", std::ssize(names) - shown);
  return list;
}

std::string counted(Index count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : noun.ends_with('s') ? "es" : "s");
}

}  // namespace limbic
