// The words of a text file, which blanks or commas part.
#pragma once

#include <string>
#include <string_view>

#include "io/file/input_file.hpp"

namespace sdfbake {

class WordReader {
 public:
  WordReader(const InputFile& file, uint64_t offset, uint64_t line);

  // Empty at the end of the file. Valid until the next call.
  std::string_view next();
  // The next word, which must be a number; `what` names it in messages.
  template <class T>
  T number(std::string_view what);

  uint64_t offset() const { return window_offset_ + at_; }
  uint64_t line() const { return line_; }
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  void slide();

  const InputFile& file_;
  std::string window_;
  uint64_t window_offset_;
  size_t at_ = 0;
  uint64_t line_;
};

}  // namespace sdfbake
