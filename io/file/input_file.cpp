#include "io/file/input_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "core/support/error.hpp"
#include "core/support/scope.hpp"
#include "core/support/text.hpp"

namespace sdfbake {

InputFile::InputFile(const std::filesystem::path& path)
    : path_(path), file_(File::for_reading(path.c_str())) {
  const std::optional<FileStatus> status = file_.status();
  if (!status) fail("cannot read: " + errno_text(errno), "check the path and its permissions");
  if (!status->is_regular) fail("it is not a regular file", "name a field file");
  size_ = status->bytes;
}

void InputFile::require(uint64_t offset, uint64_t bytes) const {
  if (offset <= size_ && bytes <= size_ - offset) return;
  fail(fmt::format("the file is truncated: it has {} bytes, and should have at least {:.0f}", size_,
                   static_cast<double>(offset) + static_cast<double>(bytes)));
}

void InputFile::read_at(uint64_t offset, void* into, size_t bytes) const {
  require(offset, bytes);
  const int64_t count = file_.read_at(offset, into, bytes);
  if (count < 0) fail("cannot read: " + errno_text(errno), "check the disk");
  if (std::cmp_less(count, bytes)) {
    fail("the file was truncated while it was being read", "try again");
  }
  // Small reads jump about among the headers, and say nothing of how far the reading is.
  constexpr size_t kBulkBytes = 1024;
  if (bytes < kBulkBytes) return;
  report_progress("reading", static_cast<double>(offset) / static_cast<double>(size_));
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
