// Finds files in folders.
#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "core/support/error.hpp"

namespace sdfbake {

// False too if that cannot be told; reading it will then say why.
bool is_folder(const std::filesystem::path& path);

struct FolderListing {
  std::vector<std::filesystem::path> files;  // relative to the folder, in order of their bytes
  std::vector<Error> errors;                 // one for each folder that could not be read
};

// The files at any depth whose paths `wanted` accepts. Links are followed, except into a folder
// that the walk is inside. A broken link is listed, so that reading it fails aloud. Pipes, devices
// and the "._name" files in which macOS keeps attributes are passed over.
FolderListing list_files(const std::filesystem::path& folder,
                         const std::function<bool(const std::filesystem::path&)>& wanted);

}  // namespace sdfbake
