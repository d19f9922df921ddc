#include "io/file/input_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace sdfbake {

InputFile::InputFile(const std::filesystem::path& path)
    : path_(path), file_(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
  struct stat status;
  if (!file_.is_open() || fstat(file_.number(), &status) != 0) {
    fail("cannot read: " + errno_text(errno), "check the path and its permissions");
  }
  if (!S_ISREG(status.st_mode)) fail("it is not a regular file", "name a field file");
  size_ = status.st_size;
}

void InputFile::require(uint64_t offset, uint64_t bytes) const {
  if (offset <= size_ && bytes <= size_ - offset) return;
  fail(fmt::format("the file is truncated: it has {} bytes, and should have at least {:.0f}", size_,
                   static_cast<double>(offset) + static_cast<double>(bytes)));
}

void InputFile::read_at(uint64_t offset, void* into, size_t bytes) const {
  require(offset, bytes);
  for (size_t done = 0; done < bytes;) {
    const ssize_t count = pread(file_.number(), static_cast<char*>(into) + done, bytes - done,
                                static_cast<off_t>(offset + done));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail("cannot read: " + errno_text(errno), "check the disk");
    if (count == 0) fail("the file was truncated while it was being read", "try again");
    done += count;
  }
}

std::string InputFile::text_at(uint64_t offset, uint64_t bytes) const {
  require(offset, bytes);
  std::string text(bytes, '\0');
  read_at(offset, text.data(), bytes);
  return text;
}

std::string InputFile::start(uint64_t bytes) const { return text_at(0, std::min(bytes, size_)); }

void InputFile::fail(std::string cause, std::string remedy) const {
  throw Error(Fault::kInput, {path_.string()}, std::move(cause), std::move(remedy));
}

void InputFile::require_magic(std::string_view magic, std::string_view format) const {
  const std::string first = start(64);
  if (first.starts_with(magic)) return;
  if (first.empty()) fail("the file is empty");
  if (first.starts_with("version https://git-lfs")) {
    fail("it is a Git LFS pointer, not the field itself", "run git lfs pull");
  }
  if (magic.starts_with(first)) require(0, magic.size());
  fail(fmt::format("it is not {}: it starts with {}", format, excerpt(first.substr(0, 12))),
       "check that its extension matches its content");
}

}  // namespace sdfbake
