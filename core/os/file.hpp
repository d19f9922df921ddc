// An open file that closes itself. A call that fails leaves its reason in errno.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

namespace sdfbake {

struct FileStatus {
  bool is_regular;
  bool is_folder;
  uint64_t bytes;
  int64_t changed_seconds, changed_nanoseconds;

  bool operator==(const FileStatus&) const = default;
};

class File {
 public:
  // Does not wait for a named pipe's writer. The result is not open if that failed.
  static File for_reading(const char* path) noexcept;

  explicit File(int number = -1) : number_(number) {}
  File(File&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  File& operator=(File&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~File();

  bool is_open() const { return number_ >= 0; }
  int number() const { return number_; }

  std::optional<FileStatus> status() const;
  // Returns how many bytes it read, which is fewer only at the file's end, or -1. Several threads
  // may read at once.
  int64_t read_at(uint64_t offset, void* into, size_t bytes) const noexcept;

 private:
  int number_;
};

}  // namespace sdfbake
