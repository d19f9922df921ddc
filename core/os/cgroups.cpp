// See cgroups(7) for /proc/self/cgroup, and proc(5) for mountinfo.
#include "core/os/cgroups.hpp"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <sstream>
#include <string>

namespace sdfbake {
namespace {

namespace fs = std::filesystem;

bool lists(const std::string& commas, std::string_view word) {
  return ("," + commas + ",").find("," + std::string(word) + ",") != std::string::npos;
}

// In mountinfo, a blank or a backslash is a backslash and three octal digits.
std::string unescaped(std::string text) {
  for (size_t at = 0; (at = text.find('\\', at)) != std::string::npos && at + 3 < text.size();
       ++at) {
    int code = 0;
    std::from_chars(&text[at + 1], &text[at + 4], code, 8);
    text.replace(at, 4, 1, static_cast<char>(code));
  }
  return text;
}

// Empty if the process is in no such hierarchy.
fs::path own_group(int version, std::string_view controller, const fs::path& root) {
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    if (version == 2 ? controllers.empty() : lists(controllers, controller)) return path;
  }
  return {};
}

}  // namespace

std::vector<Cgroup> cgroups_of(std::string_view controller, const fs::path& root) {
  std::vector<Cgroup> groups;
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    const size_t dash = line.find(" - cgroup");
    if (dash == std::string::npos) continue;
    std::string other, top, mount_point, type, options;
    std::istringstream(line) >> other >> other >> other >> top >> mount_point;
    std::istringstream(line.substr(dash)) >> other >> type >> other >> options;
    const int version = type == "cgroup2" ? 2 : 1;
    if (version == 1 && !lists(options, controller)) continue;

    // A container's mount starts at the container's own group, which need not hold this process.
    const fs::path below = own_group(version, controller, root).lexically_relative(unescaped(top));
    if (below.empty() || *below.begin() == "..") continue;
    fs::path folder = root / fs::path(unescaped(mount_point)).relative_path();
    groups.push_back({folder, version});
    for (const fs::path& level : below) {
      if (level != ".") groups.push_back({folder /= level, version});
    }
  }
  return groups;
}

}  // namespace sdfbake
