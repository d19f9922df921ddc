// Saves the pictures of preview and diff.
#pragma once

#include <filesystem>

#include "core/preview/canvas.hpp"

namespace sdfbake {

// Whole or not at all.
void write_png(const std::filesystem::path& path, const Picture& picture);

}  // namespace sdfbake
