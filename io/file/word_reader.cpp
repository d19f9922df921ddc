#include "io/file/word_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace sdfbake {
namespace {

constexpr size_t kLongestWord = 512;
constexpr size_t kWindowBytes = size_t{1} << 18;

bool parts_words(char c) { return c == ' ' || c == ',' || (c >= '\t' && c <= '\r'); }

}  // namespace

WordReader::WordReader(const InputFile& file, uint64_t offset, uint64_t line)
    : file_(file), window_offset_(offset), line_(line) {}

void WordReader::slide() {
  if (window_.size() - at_ > kLongestWord || window_offset_ + window_.size() == file_.size())
    return;
  window_offset_ += std::exchange(at_, 0);
  window_ = file_.text_at(window_offset_, std::min(kWindowBytes, file_.size() - window_offset_));
}

std::string_view WordReader::next() {
  for (slide(); at_ < window_.size() && parts_words(window_[at_]); slide()) {
    if (window_[at_++] == '\n') ++line_;
  }
  const size_t start = at_;
  while (at_ < window_.size() && !parts_words(window_[at_])) ++at_;
  const std::string_view word = std::string_view(window_).substr(start, at_ - start);
  if (word.size() > kLongestWord) fail(fmt::format("{} is not a number", excerpt(word)));
  return word;
}

template <class T>
T WordReader::number(std::string_view what) {
  const std::string_view word = next();
  if (word.empty()) fail(fmt::format("the file is truncated: it ends where {} should be", what));
  const char* first = word.data() + (word[0] == '+' ? 1 : 0);
  const char* last = word.data() + word.size();
  T value = 0;
  const auto [end, failure] = std::from_chars(first, last, value);
  if (end != last || failure != std::errc()) {
    fail(fmt::format("expected {}, and found {}", what, excerpt(word)));
  }
  return value;
}
template int64_t WordReader::number(std::string_view);
template int32_t WordReader::number(std::string_view);
template float WordReader::number(std::string_view);
template double WordReader::number(std::string_view);

void WordReader::fail(const std::string& cause) const {
  throw Error(Fault::kInput, {file_.path().string(), line_}, cause,
              "check that it is a distance field, and bake or copy it again");
}

}  // namespace sdfbake
