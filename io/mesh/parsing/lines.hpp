// Lines and words of a text file, and chunks of it that threads can read on their own.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <string_view>
#include <vector>

#include "core/support/text.hpp"
#include "io/mesh/input.hpp"

namespace sdfbake::mesh_io {

constexpr size_t kMaxLineBytes = size_t{64} << 20;

inline bool is_blank(char c) {
  static constexpr auto kBlanks = [] {
    std::array<bool, 256> blanks{};
    for (const uint8_t blank : {' ', '\t', '\n', '\v', '\f', '\r'}) blanks[blank] = true;
    return blanks;
  }();
  return kBlanks[static_cast<uint8_t>(c)];
}
inline bool is_line_end(char c) { return c == '\n' || c == '\r'; }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_letter(char c) { return lower_case(c) >= 'a' && lower_case(c) <= 'z'; }

inline void skip_blanks(std::string_view& text) {
  size_t count = 0;
  while (count < text.size() && is_blank(text[count])) ++count;
  text.remove_prefix(count);
}

// Takes the next word off the text. It is empty if there is none.
inline std::string_view take_word(std::string_view& text) {
  skip_blanks(text);
  size_t size = 0;
  while (size < text.size() && !is_blank(text[size])) ++size;
  const std::string_view word(begin_of(text), size);
  text.remove_prefix(size);
  return word;
}

inline std::string_view first_word(std::string_view text) { return take_word(text); }

// The length of the line end that the text starts with: LF, CR, CR LF, or the CR CR LF that
// converting a file twice leaves.
inline size_t line_end_size(std::string_view text) {
  if (text.empty()) return 0;
  if (text[0] == '\n') return 1;
  return text.starts_with("\r\n") ? 2 : (text.starts_with("\r\r\n") ? 3 : 1);
}

// Finds one byte again and again, going forward. A rare byte costs one scan of the text.
class ByteFinder {
 public:
  ByteFinder(std::string_view text, char byte) : end_(end_of(text)), byte_(byte) {}

  // The first at or after `from`, or the end of the text.
  const char* next(const char* from) {
    if (found_ == nullptr || found_ < from) {
      found_ = static_cast<const char*>(std::memchr(from, byte_, end_ - from));
      if (found_ == nullptr) found_ = end_;
    }
    return found_;
  }

 private:
  const char* found_ = nullptr;
  const char* end_;
  char byte_;
};

// Refuses the line that starts `at` if `size` is past the limit.
void check_line_size(const Input& input, const char* at, size_t size);

class Lines {
 public:
  Lines(const Input& input, std::string_view text)
      : input_(input), rest_(text), feeds_(text, '\n'), returns_(text, '\r') {}

  bool done() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  // The next line, without its end. Not to be called when done().
  std::string_view take() {
    const char* begin = rest_.data();
    const std::string_view line(begin, std::min(feeds_.next(begin), returns_.next(begin)));
    if (line.size() > kMaxLineBytes) check_line_size(input_, begin, line.size());
    end_line_at(end_of(line));
    return line;
  }

  // Goes on past a line whose end the caller has found.
  void end_line_at(const char* end) {
    rest_.remove_prefix(end - rest_.data());
    rest_.remove_prefix(line_end_size(rest_));
  }

 private:
  const Input& input_;
  std::string_view rest_;
  ByteFinder feeds_;
  ByteFinder returns_;
};

// Says whether a chunk may end with the line `before` and the next start with `after`.
using MaySplit = std::function<bool(std::string_view before, std::string_view after)>;

// Cuts the text into chunks of whole lines, small enough to keep many threads busy.
std::vector<std::string_view> split_lines(std::string_view text, const MaySplit& may_split = {});

}  // namespace sdfbake::mesh_io
