#include "limbic/tensor/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>

namespace limbic {
namespace {

std::string reason(int error = errno) { return std::generic_category().message(error); }

}  // namespace

MappedFile::MappedFile(const Path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) {
    if (errno == ENOENT) throw FileError(file, "no such file");
    throw FileError(file, "cannot read it: {}", reason());
  }
  if (S_ISDIR(status.st_mode)) throw FileError(file, "is a folder, not a file");
  if (!S_ISREG(status.st_mode)) throw FileError(file, "is not a regular file");
  if (status.st_size == 0) return;
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw FileError(file, "cannot read it: {}", reason());
  fstat(descriptor, &status);  // the name may have passed to another file since stat()
  const void* data = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  const int error = errno;
  close(descriptor);
  if (data == MAP_FAILED) throw FileError(file, "cannot read it: {}", reason(error));
  bytes_ = {static_cast<const char*>(data), static_cast<std::size_t>(status.st_size)};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

AtomicFile::AtomicFile(Path file, Durability durability) : file_(std::move(file)), durability_(durability) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::file_status status = fs::status(file_, error);
  if (fs::is_directory(status) || !file_.has_filename()) throw FileError(file_, "is a folder, not a file");
  if (fs::is_other(status)) {
    descriptor_ = open(file_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    destination_ = fs::weakly_canonical(fs::absolute(file_), error);
    if (!error) fs::create_directories(destination_.parent_path(), error);
    if (error) throw FileError(file_, "cannot write it: {}", error.message());
    std::random_device entropy;
    temporary_ = destination_.parent_path() / fmt::format(".limbic-{:08x}{:08x}.partial", entropy(), entropy());
    const auto mode = fs::exists(status) ? static_cast<mode_t>(status.permissions()) : 0666;
    descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  }
  if (descriptor_ < 0) throw FileError(file_, "cannot write it: {}", reason());
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) throw FileError(file_, "cannot write it: {}", reason());
    if (written > 0) bytes.remove_prefix(written);
  }
}

void AtomicFile::commit() {
  const bool direct = temporary_.empty();
  const bool synced = direct || durability_ == Durability::rebuildable || fsync(descriptor_) == 0;
  if (!synced || close(std::exchange(descriptor_, -1)) != 0 ||
      (!direct && rename(temporary_.c_str(), destination_.c_str()) != 0)) {
    throw FileError(file_, "cannot write it: {}", reason());
  }
  temporary_.clear();
}

std::string read_file(const Path& file) { return std::string(MappedFile(file).bytes()); }

void write_file(const Path& file, std::string_view bytes, Durability durability) {
  AtomicFile output(file, durability);
  output.write(bytes);
  output.commit();
}

}  // namespace limbic
