// The name of a picture, as preview and diff take it.
#pragma once

#include <filesystem>

#include "app/values.hpp"
#include "core/error.hpp"

namespace sdfbake {

// Insisting on the extension keeps a slip of the hand from overwriting a field with its picture.
inline std::filesystem::path to_picture_path(std::string_view text) {
  std::filesystem::path path = to_path(text);
  if (path.extension() != ".png" && path.extension() != ".PNG") {
    throw Error(Fault::kUsage, {}, "pictures are written as PNG", "end the name in .png");
  }
  return path;
}

}  // namespace sdfbake
