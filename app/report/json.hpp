// Builds the lines of --json. Fields keep their order.
//
//   print_json(JsonObject().add("input", path).add("dims", grid.dims()));
#pragma once

#include <concepts>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/geometry/vector.hpp"

namespace sdfbake {

class JsonObject;

// Bytes that are not UTF-8 become U+FFFD, and a number that is not finite becomes null.
std::string json_text(std::string_view text);
std::string json_text(double number);
std::string json_text(const JsonObject& object);

inline std::string json_text(const char* text) { return json_text(std::string_view(text)); }
inline std::string json_text(const std::string& text) { return json_text(std::string_view(text)); }
inline std::string json_text(const std::filesystem::path& path) { return json_text(path.native()); }

template <std::integral T>
std::string json_text(T value) {
  if constexpr (std::same_as<T, bool>) return value ? "true" : "false";
  return std::to_string(value);
}

template <class T>
std::string json_text(const std::vector<T>& values) {
  std::string items;
  for (const T& value : values) items += (items.empty() ? "" : ",") + json_text(value);
  return "[" + items + "]";
}

template <class T>
std::string json_text(const Vec3<T>& vector) {
  return json_text(std::vector<T>{vector.x, vector.y, vector.z});
}

template <class T>
std::string json_text(const std::optional<T>& value) {
  return value ? json_text(*value) : "null";
}

class JsonObject {
 public:
  template <class T>
  JsonObject& add(std::string_view name, const T& value) {
    fields_ += (fields_.empty() ? "" : ",") + json_text(name) + ":" + json_text(value);
    return *this;
  }
  const std::string& fields() const { return fields_; }

 private:
  std::string fields_;
};

// Prints the object on one line of stdout, with `schema` as its first field.
void print_json(const JsonObject& object);

}  // namespace sdfbake
