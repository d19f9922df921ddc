#include "core/text.hpp"

#include <fmt/core.h>

#include <system_error>

namespace sdfbake {

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = lower_case(c);
  return lower;
}

std::string excerpt(std::string_view text) {
  constexpr size_t kLongest = 60;
  text = text.substr(0, kLongest + 1);
  text = text.substr(0, text.find_first_of("\r\n"));
  std::string shown;
  for (const char c : text.substr(0, kLongest)) {
    if (c == '\t') {
      shown += ' ';
    } else if (c >= ' ' && c <= '~') {
      shown += c;
    } else {
      shown += fmt::format("\\x{:02x}", static_cast<uint8_t>(c));
    }
  }
  return fmt::format("\"{}{}\"", shown, text.size() > kLongest ? "..." : "");
}

std::string errno_text(int code) {
  std::string text = std::generic_category().message(code);
  text[0] = lower_case(text[0]);
  return text;
}

std::string counted(uint64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

std::string voxels_text(double voxels, int digits) {
  const std::string number = fmt::format("{:.{}g}", voxels, digits);
  return number + (number == "1" ? " voxel" : " voxels");
}

}  // namespace sdfbake
