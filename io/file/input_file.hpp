// Reads a field file without trusting it. Every failure is an input Error that names the file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "core/os/file.hpp"

namespace sdfbake {

class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  uint64_t size() const { return size_; }
  const File& file() const { return file_; }

  // Fails unless the file has `bytes` bytes at `offset`.
  void require(uint64_t offset, uint64_t bytes) const;
  // Several threads may read at once.
  void read_at(uint64_t offset, void* into, size_t bytes) const;
  std::string text_at(uint64_t offset, uint64_t bytes) const;
  // The first bytes, or all if there are fewer.
  std::string start(uint64_t bytes) const;

  [[noreturn]] void fail(std::string cause, std::string remedy = "bake or copy it again") const;
  // Fails unless the file starts with `magic`; `format` is what it should have been.
  void require_magic(std::string_view magic, std::string_view format) const;

 private:
  std::filesystem::path path_;
  File file_;
  uint64_t size_ = 0;
};

// Steps through a binary header.
struct FileCursor {
  const InputFile& file;
  uint64_t offset = 0;

  template <class T>
  T get() {
    T value;
    file.read_at(std::exchange(offset, offset + sizeof value), &value, sizeof value);
    return value;
  }
  std::string text(uint64_t bytes) {
    return file.text_at(std::exchange(offset, offset + bytes), bytes);
  }
};

}  // namespace sdfbake
