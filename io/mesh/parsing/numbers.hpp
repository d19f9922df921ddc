// Numbers in text. Every spelling of one value gives the same double: the nearest.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "core/geometry/vector.hpp"
#include "io/mesh/input.hpp"

namespace sdfbake::mesh_io {

// A whole number in any spelling that cannot be taken for another, such as 7, +7, 7.0 or 7e0.
std::optional<int64_t> whole_number(std::string_view word);

// Reads coordinates with a decimal point or a decimal comma, and notes which it has met.
class Coordinates {
 public:
  // Takes the next word off the text. Gives nothing if that is missing or not a number.
  // `statement` is where in the file to point if the word turns out to be ambiguous.
  std::optional<double> take(std::string_view& text, const char* statement);

  // Takes three coordinates off the text. The point is flawed unless they are finite numbers.
  Vec3d take_point(const Input& input, std::string_view& text, const char* statement);

  // Refuses a file that has both 1,234 and decimal points: the comma may then group thousands.
  static void check_commas(const Input& input, std::span<const Coordinates> runs);

 private:
  bool has_point_ = false;
  const char* grouped_ = nullptr;
};

}  // namespace sdfbake::mesh_io
