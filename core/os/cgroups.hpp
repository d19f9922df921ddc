// The control groups whose limits bind this process.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace sdfbake {

struct Cgroup {
  std::filesystem::path folder;
  int version;  // 1 or 2
};

// The process's own groups and their ancestors, as far up as they are mounted: those of version 2,
// and those of version 1 that have this controller. `root` is where /proc and the mounts are.
std::vector<Cgroup> cgroups_of(std::string_view controller, const std::filesystem::path& root);

}  // namespace sdfbake
