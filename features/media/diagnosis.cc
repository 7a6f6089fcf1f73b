#include "limbic/features/media/diagnosis.h"

#include <algorithm>

#include "limbic/features/media/bytes.h"

namespace limbic {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t signature_size = 512;

bool holds_at(std::string_view bytes, std::size_t offset, std::string_view text) {
  return bytes_from(bytes, offset).starts_with(text);
}

/// An MP4 file is a row of boxes, each led by its size and name. A size of 1 means that a 64-bit size follows.
bool has_whole_box(std::string_view bytes, std::string_view name) {
  while (bytes.size() >= 16) {
    std::uint64_t size = number_at(bytes, 0, 4);
    if (size == 1) size = number_at(bytes, 8, 8);
    if (size < 8 || size > bytes.size()) return false;
    if (holds_at(bytes, 4, name)) return true;
    bytes.remove_prefix(size);
  }
  return false;
}

}  // namespace

std::string read_signature(const Path& file) {
  std::string signature(MappedFile(file).bytes().substr(0, signature_size));
  if (signature.empty()) throw FileError(file, "is empty (0 bytes)");
  if (signature.starts_with("version https://git-lfs")) {
    throw FileError(file, "is a Git LFS pointer, not the recording; run `git lfs pull` in its repository");
  }
  if (signature.starts_with("\0\5\26\7"sv)) {
    throw FileError(file, "is an AppleDouble file (macOS metadata about another file), not a recording");
  }
  return signature;
}

std::string why_unreadable(const Path& file) {
  const MappedFile mapped(file);
  const std::string_view bytes = mapped.bytes();
  const std::string_view head = bytes.substr(0, signature_size);
  const auto is_text = [](unsigned char c) { return c >= ' ' || c == '\t' || c == '\n' || c == '\r'; };

  if (head.find_first_not_of('\0') == std::string_view::npos) return "starts with zeros where its header should be";
  if (std::ranges::all_of(head, is_text)) return "holds text, not sound or pictures";
  if (head.starts_with("PK\3\4") || head.starts_with("\x1f\x8b")) return "is a compressed archive; unpack it first";
  if (holds_at(head, 4, "ftyphei") || holds_at(head, 4, "ftypmif1")) {
    return "is a HEIC image, which this FFmpeg cannot read; save it as JPEG or PNG";
  }
  if (holds_at(head, 4, "ftyp") && !has_whole_box(bytes, "moov")) {
    return "has no index (moov box): its recording or download was interrupted";
  }
  return "is damaged, or not in a known sound, video or image format";
}

}  // namespace limbic
