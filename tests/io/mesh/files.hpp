// Builds the bytes of binary mesh files.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace sdfbake {

template <class T>
std::string packed(std::initializer_list<T> values, std::endian order = std::endian::little) {
  std::string bytes;
  for (const T& value : values) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof(T));
    if (order != std::endian::native) std::reverse(bytes.end() - sizeof(T), bytes.end());
  }
  return bytes;
}

inline std::string glb_file(std::string_view json, std::string_view binary) {
  const auto chunk = [](std::string_view type, std::string_view data, char padding) {
    const auto size = static_cast<uint32_t>((data.size() + 3) / 4 * 4);
    return packed({size}).append(type).append(data).append(size - data.size(), padding);
  };
  const std::string chunks = chunk("JSON", json, ' ') + chunk({"BIN\0", 4}, binary, '\0');
  return "glTF" + packed<uint32_t>({2, static_cast<uint32_t>(12 + chunks.size())}) + chunks;
}

}  // namespace sdfbake
