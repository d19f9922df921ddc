#include "core/support/text.hpp"

#include <fmt/core.h>

#include <array>
#include <system_error>

namespace sdfbake {

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = lower_case(c);
  return lower;
}

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, 1, true};
  const Character stray = {lead, 1, false};
  const size_t bytes = lead >= 0xf0 ? 4 : (lead >= 0xe0 ? 3 : 2);
  if (lead < 0xc2 || lead > 0xf4 || text.size() < bytes) return stray;
  char32_t code = lead & (0x7f >> bytes);
  for (const unsigned char next : text.substr(1, bytes - 1)) {
    if (next >> 6 != 2) return stray;
    code = code << 6 | (next & 0x3f);
  }
  const bool is_overlong = (bytes == 3 && code < 0x800) || (bytes == 4 && code < 0x10000);
  const bool is_surrogate = code >= 0xd800 && code < 0xe000;
  return is_overlong || is_surrogate || code > 0x10ffff ? stray : Character{code, bytes, true};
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

std::string band_text(const Band& band) {
  const auto side = [](double voxels) { return voxels == kNoLimit ? "full" : voxels_text(voxels); };
  if (band.inside_voxels == band.outside_voxels) return side(band.inside_voxels);
  return fmt::format("{} inside and {} outside", side(band.inside_voxels),
                     side(band.outside_voxels));
}

std::string size_text(double bytes) {
  constexpr std::array kUnits = {"B", "KB", "MB", "GB", "TB", "PB"};
  size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.3g} {}", bytes, kUnits[unit]);
}

std::string point_text(Vec3d point) {
  return fmt::format("({:.10g}, {:.10g}, {:.10g})", point.x, point.y, point.z);
}

std::string dims_text(Index3 dims) { return fmt::format("{} x {} x {}", dims.x, dims.y, dims.z); }

}  // namespace sdfbake
