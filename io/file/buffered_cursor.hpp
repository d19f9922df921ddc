// Steps through a binary file of many small parts, reading it a window at a time.
#pragma once

#include <algorithm>
#include <cstring>
#include <string_view>

#include "core/support/buffer.hpp"
#include "io/file/input_file.hpp"

namespace sdfbake {

// For one thread. A step past the file's end fails as InputFile::require does.
class BufferedCursor {
 public:
  BufferedCursor(const InputFile& file, uint64_t offset, uint64_t window_bytes)
      : file_(file), offset_(offset), window_bytes_(window_bytes) {}

  const InputFile& file() const { return file_; }
  uint64_t offset() const { return offset_; }
  void seek(uint64_t offset) { offset_ = offset; }

  void skip(uint64_t bytes) {
    file_.require(offset_, bytes);
    offset_ += bytes;
  }

  // The view lasts until the next take or get.
  std::string_view take(uint64_t bytes) {
    const uint64_t within = offset_ - start_;  // wraps round if the cursor went back
    if (within > window_.size() || bytes > window_.size() - within) refill(bytes);
    offset_ += bytes;
    return {window_.data() + (offset_ - bytes - start_), bytes};
  }

  template <class T>
  T get() {
    T value;
    const std::string_view bytes = take(sizeof value);
    std::memcpy(&value, bytes.data(), bytes.size());
    return value;
  }

 private:
  void refill(uint64_t bytes) {
    file_.require(offset_, bytes);
    window_.clear();
    window_.resize(std::max(bytes, std::min(window_bytes_, file_.size() - offset_)));
    file_.read_at(start_ = offset_, window_.data(), window_.size());
  }

  const InputFile& file_;
  uint64_t offset_;
  uint64_t window_bytes_;
  uint64_t start_ = 0;  // of the window, in the file
  Buffer<char> window_;
};

}  // namespace sdfbake
