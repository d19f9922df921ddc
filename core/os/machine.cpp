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

#include "core/os/cgroups.hpp"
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

// The files' names and meanings are in the kernel's admin-guide/cgroup-v2.rst, and for version 1 in
// admin-guide/cgroup-v1/memory.rst and scheduler/sched-bwc.rst. "max" reads as no number.
uint64_t memory_left_in(const Cgroup& group) {
  const auto limit_in = [&](const char* name) {
    return number_in(group.folder / name).value_or(UINT64_MAX);
  };
  const auto stat = [&](const char* key) {
    return number_in(group.folder / "memory.stat", key).value_or(0);
  };
  const bool is_old = group.version == 1;
  // Past memory.high nothing is killed, but without swap the process all but stops.
  const uint64_t limit = is_old ? limit_in("memory.limit_in_bytes")
                                : std::min(limit_in("memory.max"), limit_in("memory.high"));
  constexpr uint64_t kUnlimitedFrom = uint64_t{1} << 62;
  if (limit >= kUnlimitedFrom) return UINT64_MAX;
  const uint64_t used =
      number_in(group.folder / (is_old ? "memory.usage_in_bytes" : "memory.current")).value_or(0);
  // Cached files, dentries and inodes count as used, but give way. Version 1 tells only the first.
  const uint64_t reclaimable =
      is_old ? stat("total_inactive_file") + stat("total_active_file")
             : stat("inactive_file") + stat("active_file") + stat("slab_reclaimable");
  return left_of(limit, left_of(used, reclaimable));
}

std::optional<int> cpu_quota_of(const Cgroup& group) {
  int64_t quota = 0;  // -1 in version 1 for none
  int64_t period = 0;
  if (group.version == 2) {
    std::ifstream(group.folder / "cpu.max") >> quota >> period;
  } else {
    std::ifstream(group.folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group.folder / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return {};
  return static_cast<int>(std::min<int64_t>((quota - 1) / period + 1, INT32_MAX));
}

uint64_t left_under_ulimit(decltype(RLIMIT_AS) resource, const std::string& usage_key) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return UINT64_MAX;
  return left_of(limit.rlim_cur, number_in("/proc/self/status", usage_key).value_or(0) * kKilobyte);
}

}  // namespace

uint64_t free_memory_bytes(const fs::path& root) {
  const std::optional<uint64_t> available = number_in(root / "proc/meminfo", "MemAvailable:");
  uint64_t left = available ? *available * kKilobyte : UINT64_MAX;
  for (const Cgroup& group : cgroups_of("memory", root)) {
    left = std::min(left, memory_left_in(group));
  }
  return left;
}

int cpu_quota(const fs::path& root) {
  int cores = INT32_MAX;
  for (const Cgroup& group : cgroups_of("cpu", root)) {
    cores = std::min(cores, cpu_quota_of(group).value_or(INT32_MAX));
  }
  return cores;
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
