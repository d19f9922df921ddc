#include "core/os/machine.hpp"

#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <limits>
#include <optional>
#include <string>
#include <system_error>

#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace sdfbake {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kKilobyte = 1024;

uint64_t left_of(uint64_t limit, uint64_t used) { return limit - std::min(limit, used); }

// The number that follows `key` at the start of a line; with no key, the file's first word.
std::optional<uint64_t> number_in(const fs::path& path, const std::string& key = {}) {
  std::ifstream file(path);
  for (std::string word; !key.empty() && file >> word && word != key;) {
    file.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  uint64_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

struct CgroupFiles {
  const char* mount;
  const char* limit;
  const char* usage;
  const char* cache_prefix;
};
constexpr CgroupFiles kVersion1 = {"sys/fs/cgroup/memory", "memory.limit_in_bytes",
                                   "memory.usage_in_bytes", "total_"};
constexpr CgroupFiles kVersion2 = {"sys/fs/cgroup", "memory.max", "memory.current", ""};

uint64_t left_in_group(const fs::path& group, const CgroupFiles& files) {
  constexpr uint64_t kUnlimitedFrom = uint64_t{1} << 62;
  const uint64_t limit = number_in(group / files.limit).value_or(UINT64_MAX);
  if (limit >= kUnlimitedFrom) return UINT64_MAX;
  // Cached files count as used, but give way.
  uint64_t used = number_in(group / files.usage).value_or(0);
  for (const char* cache : {"inactive_file", "active_file"}) {
    const std::string key = std::string(files.cache_prefix) + cache;
    used = left_of(used, number_in(group / "memory.stat", key).value_or(0));
  }
  return left_of(limit, used);
}

uint64_t left_in_cgroups(const fs::path& root) {
  uint64_t left = UINT64_MAX;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    if (!controllers.empty() && controllers.find("memory") == std::string::npos) continue;
    const CgroupFiles& files = controllers.empty() ? kVersion2 : kVersion1;
    // Every level limits those below it, and a container sees its own level as the mount itself.
    fs::path group = root / files.mount;
    left = std::min(left, left_in_group(group, files));
    for (const fs::path& level : fs::path(path).relative_path()) {
      left = std::min(left, left_in_group(group /= level, files));
    }
  }
  return left;
}

uint64_t left_under_ulimit(decltype(RLIMIT_AS) resource, const std::string& usage_key) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return UINT64_MAX;
  return left_of(limit.rlim_cur, number_in("/proc/self/status", usage_key).value_or(0) * kKilobyte);
}

}  // namespace

uint64_t free_memory_bytes(const fs::path& root) {
  const std::optional<uint64_t> available = number_in(root / "proc/meminfo", "MemAvailable:");
  return std::min(available ? *available * kKilobyte : UINT64_MAX, left_in_cgroups(root));
}

uint64_t free_address_space_bytes() {
  return std::min(left_under_ulimit(RLIMIT_AS, "VmSize:"),
                  left_under_ulimit(RLIMIT_DATA, "VmData:"));
}

uint64_t writable_bytes(const fs::path& file) {
  std::error_code error;
  fs::path folder = fs::weakly_canonical(fs::absolute(file, error), error).parent_path();
  while (folder.has_relative_path() && !fs::exists(folder, error)) folder = folder.parent_path();
  // Whatever else is wrong with the path, writing will say.
  if (!fs::is_directory(folder, error)) return UINT64_MAX;
  if (access(folder.c_str(), W_OK) != 0 && (errno == EACCES || errno == EROFS)) {
    throw Error(Fault::kMachine, {file.string()}, "cannot write: " + errno_text(errno),
                "choose a folder that you may write to, with -o");
  }
  struct statvfs disk = {};
  // Some network and user-space file systems report no size at all.
  if (statvfs(folder.c_str(), &disk) != 0 || disk.f_blocks == 0) return UINT64_MAX;
  return uint64_t{disk.f_bavail} * disk.f_frsize;
}

}  // namespace sdfbake
