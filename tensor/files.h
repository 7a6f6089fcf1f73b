#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "limbic/kernels/error.h"

namespace limbic {

using Path = std::filesystem::path;

/// A file cannot be used. The message reads "FILE: CAUSE".
class FileError : public Error {
 public:
  template <class... Arguments>
  FileError(const Path& file, fmt::format_string<Arguments...> cause, Arguments&&... arguments)
      : Error("{}: {}", file.string(), fmt::format(cause, std::forward<Arguments>(arguments)...)),
        cause_offset_(file.string().size() + 2) {}

  std::string cause() const { return what() + cause_offset_; }

 private:
  std::size_t cause_offset_;
};

/// The bytes of a regular file, mapped read-only.
class MappedFile {
 public:
  explicit MappedFile(const Path& file);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  std::string_view bytes() const { return bytes_; }

 private:
  std::string_view bytes_;
};

enum class Durability {
  synced,      ///< on the disk before it takes the old file's place: survives a power cut
  rebuildable  ///< not synced, for files that are checked when read and can be made again
};

/// A file that appears whole or not at all: it is written beside its destination and renamed by commit(). Missing
/// folders are made. A device or pipe, such as /dev/stdout, is written directly.
class AtomicFile {
 public:
  explicit AtomicFile(Path file, Durability durability = Durability::synced);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  void write(std::string_view bytes);
  void commit();

 private:
  Path file_;
  Path destination_;  // file_, with symbolic links followed
  Path temporary_;    // empty when writing directly, and after commit()
  Durability durability_;
  int descriptor_ = -1;
};

std::string read_file(const Path& file);

/// Writes atomically, through AtomicFile.
void write_file(const Path& file, std::string_view bytes, Durability durability = Durability::synced);

}  // namespace limbic
