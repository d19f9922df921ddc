// Letter case, and the pieces that messages are made of. None of it depends on the locale.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/field/grid.hpp"

namespace sdfbake {

constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";  // the byte-order mark

inline char lower_case(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
std::string lower_case(std::string_view text);

// Whether `word` is the lower-case `keyword`, in any letter case.
inline bool is_word(std::string_view word, std::string_view keyword) {
  return word.size() == keyword.size() &&
         std::equal(word.begin(), word.end(), keyword.begin(),
                    [](char have, char want) { return lower_case(have) == want; });
}

struct Character {
  char32_t code;  // the byte itself if it is not valid
  size_t bytes;
  bool is_valid;
};
// Decodes the UTF-8 at the start of a text that is not empty.
Character first_character(std::string_view text);

// The start of the text's first line in quotes, with unprintable bytes escaped.
std::string excerpt(std::string_view text);

// The system's words for an errno, starting in lower case.
std::string errno_text(int code);

// "1 vertex", "2 vertices".
std::string counted(uint64_t count, std::string_view one, std::string_view many);

// "1 voxel", "2.5 voxels", to this many significant digits.
std::string voxels_text(double voxels, int digits = 6);

// "3 voxels", "full", or "full inside and 3 voxels outside".
std::string band_text(const Band& band);

// "512 B", "1.5 GB": powers of 1024, to three digits.
std::string size_text(double bytes);

// "(0.5, 1, -2)", and "64 x 64 x 32".
std::string point_text(Vec3d point);
std::string dims_text(Index3 dims);

}  // namespace sdfbake
