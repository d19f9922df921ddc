#include "io/mesh/parsing/numbers.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>

#include "io/mesh/mesh_builder.hpp"
#include "io/mesh/parsing/lines.hpp"

namespace sdfbake::mesh_io {
namespace {

// Reads the number that is the text's first word, and returns its length; 0 if it is none.
[[gnu::flatten]] size_t parse_plain(std::string_view text, double& value) {
  const bool plus = text.starts_with('+') && !text.starts_with("+-");
  const auto [end, error] =
      fast_float::from_chars(text.data() + (plus ? 1 : 0), end_of(text), value);
  if (error == std::errc::invalid_argument || (end != end_of(text) && !is_blank(*end))) return 0;
  return end - text.data();
}

// Whether the word is like 1,234, with the given separator.
bool may_group_thousands(std::string_view word, char separator) {
  if (word.starts_with('-') || word.starts_with('+')) word.remove_prefix(1);
  const size_t at = word.find(separator);
  return at >= 1 && at <= 3 && word.size() == at + 4 && word[0] != '0' &&
         std::all_of(word.begin() + at + 1, word.end(), is_digit);
}

}  // namespace

std::optional<int64_t> whole_number(std::string_view word) {
  int64_t whole = 0;
  const auto [end, error] = std::from_chars(begin_of(word), end_of(word), whole);
  if (error == std::errc() && end == end_of(word)) return whole;
  double value = 0;
  if (parse_plain(word, value) == 0 || may_group_thousands(word, '.')) return {};
  if (value != std::floor(value) || std::abs(value) > 0x1p53) return {};
  return static_cast<int64_t>(value);
}

std::optional<double> Coordinates::take(std::string_view& text, const char* statement) {
  skip_blanks(text);
  double value = 0;
  if (const size_t size = parse_plain(text, value); size > 0) {
    has_point_ = has_point_ || text.substr(0, size).find('.') != std::string_view::npos;
    text.remove_prefix(size);
    return value;
  }
  const std::string_view word = take_word(text);
  std::string plain(word);
  for (char& c : plain) {
    if (c == ',') c = '.';
    if (lower_case(c) == 'd') c = 'e';  // Fortran's exponent
  }
  if (parse_plain(plain, value) == 0) return {};
  if (grouped_ == nullptr && may_group_thousands(word, ',')) grouped_ = statement;
  return value;
}

Vec3d Coordinates::take_point(const Input& input, std::string_view& text, const char* statement) {
  Vec3d point{};
  for (int axis = 0; axis < 3; ++axis) {
    skip_blanks(text);
    const bool missing = text.empty() || (is_letter(text[0]) && is_line_end(text.data()[-1]));
    if (missing) return flawed_point(input, statement, Flaw::kMissingCoordinate);
    const std::optional<double> value = take(text, statement);
    if (!value) return flawed_point(input, statement, Flaw::kNotANumber);
    point[axis] = *value;
  }
  return checked_point(input, statement, point);
}

void Coordinates::check_commas(const Input& input, std::span<const Coordinates> runs) {
  if (std::none_of(runs.begin(), runs.end(), [](const auto& run) { return run.has_point_; })) {
    return;
  }
  for (const Coordinates& run : runs) {
    if (run.grouped_ == nullptr) continue;
    refuse(input.place(run.grouped_),
           "the comma in " + excerpt({run.grouped_, end_of(input.bytes)}) +
               " may mark decimals or thousands, since other coordinates have a decimal point",
           "write all numbers one way, without thousands separators");
  }
}

}  // namespace sdfbake::mesh_io
