// Makes the pieces of a file on all threads, and writes them one after another.
#pragma once

#include <cstring>
#include <functional>
#include <string_view>
#include <type_traits>

#include "core/os/output_file.hpp"
#include "core/support/buffer.hpp"

namespace sdfbake {

// Small enough to stay in a core's cache until it is written, large enough to be worth a call.
constexpr size_t kPieceBytes = size_t{256} << 10;

// Bytes on their way to a file.
class Piece {
 public:
  // Room for at least `bytes` more. Write there, then say with advance() how much was used.
  char* room(size_t bytes) {
    if (bytes > memory_.size() - size_) {
      Buffer<char> larger(2 * size_ + bytes);
      if (size_ > 0) std::memcpy(larger.data(), memory_.data(), size_);
      memory_.swap(larger);
    }
    return memory_.data() + size_;
  }
  void advance(size_t bytes) { size_ += bytes; }

  void append(const void* data, size_t bytes) {
    if (bytes > 0) std::memcpy(room(bytes), data, bytes);
    advance(bytes);
  }
  void append(std::string_view text) { append(text.data(), text.size()); }
  template <class T>
  void put(const T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    append(&value, sizeof value);
  }

  void clear() { size_ = 0; }
  std::string_view bytes() const { return {memory_.data(), size_}; }

 private:
  Buffer<char> memory_;
  size_t size_ = 0;
};

// Writes what make(0, piece), make(1, piece) and so on append, from `offset`, and returns the
// offset after the last. Each thread holds one piece at a time.
uint64_t write_in_order(const OutputFile& file, uint64_t offset, size_t count,
                        const std::function<void(size_t, Piece&)>& make);

}  // namespace sdfbake
