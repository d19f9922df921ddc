#include "core/os/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace sdfbake {

File File::for_reading(const char* path) noexcept {
  return File(open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC));
}

File::~File() {
  if (is_open()) close(number_);
}

std::optional<FileStatus> File::status() const {
  struct stat found = {};
  if (!is_open() || fstat(number_, &found) != 0) return {};
  return FileStatus{S_ISREG(found.st_mode), S_ISDIR(found.st_mode),
                    static_cast<uint64_t>(found.st_size), found.st_mtim.tv_sec,
                    found.st_mtim.tv_nsec};
}

int64_t File::read_at(uint64_t offset, void* into, size_t bytes) const noexcept {
  size_t done = 0;
  while (done < bytes) {
    const ssize_t count = pread(number_, static_cast<char*>(into) + done, bytes - done,
                                static_cast<off_t>(offset + done));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return -1;
    if (count > 0) done += count;
  }
  return static_cast<int64_t>(done);
}

}  // namespace sdfbake
