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
std::uint64_t box_size(std::string_view box) {
  const std::uint64_t size = number_at(box, 0, 4);
  return size == 1 ? number_at(box, 8, 8) : size;
}

bool is_whole_box(std::string_view box) { return box_size(box) >= 8 && box_size(box) <= box.size(); }

/// The bytes from the first box that has this name or is not whole.
std::string_view find_box(std::string_view bytes, std::string_view name) {
  while (is_whole_box(bytes) && !holds_at(bytes, 4, name)) bytes.remove_prefix(box_size(bytes));
  return bytes;
}

/// The size of the file as its header has it, or 0.
std::uint64_t stated_size(std::string_view bytes) {
  constexpr bool little_endian = false;
  // A program that writes to a pipe cannot know the size, and states about the largest that there is.
  const auto unless_placeholder = [](std::uint64_t size, std::uint64_t limit) { return size < limit ? size : 0; };
  if (bytes.starts_with("RF64")) return unless_placeholder(number_at(bytes, 20, 8, little_endian), 1ULL << 60);
  if (bytes.starts_with("riff")) return unless_placeholder(number_at(bytes, 16, 8, little_endian), 1ULL << 60);
  std::uint64_t size = 0;
  if (bytes.starts_with("RIFF")) size = number_at(bytes, 4, 4, little_endian);
  if (bytes.starts_with("RIFX") || bytes.starts_with("FORM")) size = number_at(bytes, 4, 4);
  if (bytes.starts_with(".snd")) size = number_at(bytes, 8, 4);
  if (bytes.starts_with("BM")) size = number_at(bytes, 2, 4, little_endian);
  return unless_placeholder(size, 0x7f000000);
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

bool is_cut_short(const Path& file) {
  const MappedFile mapped(file);
  const std::string_view bytes = mapped.bytes();
  if (holds_at(bytes, 4, "ftyp")) {
    const std::string_view rest = find_box(bytes, "none");
    return box_size(rest) > rest.size() && (holds_at(rest, 4, "mdat") || holds_at(rest, 4, "moof"));
  }
  if (bytes.starts_with("OggS")) {
    constexpr std::uint64_t end_of_stream = 4;  // a flag of the last page
    return (number_at(bytes, bytes.rfind("OggS") + 5, 1) & end_of_stream) == 0;
  }
  constexpr std::uint64_t slack = 64;  // writers disagree on whether headers count
  return stated_size(bytes) > bytes.size() + slack;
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
  if (holds_at(head, 4, "ftyp") && !is_whole_box(find_box(bytes, "moov"))) {
    return "has no index (moov box): its recording or download was interrupted";
  }
  if (is_cut_short(file)) return "is cut short within its header";
  return "is damaged, or not in a known sound, video or image format";
}

}  // namespace limbic
