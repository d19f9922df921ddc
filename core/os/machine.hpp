// How much memory, processor time and disk the machine leaves to this process.
#pragma once

#include <cstdint>
#include <filesystem>

namespace sdfbake {

// What the kernel could hand out without swapping, or less if a cgroup (v1 or v2) that this process
// is in leaves less. `root` is where /proc and /sys are.
uint64_t free_memory_bytes(const std::filesystem::path& root = "/");

// How many cores' time the tightest of this process's cgroups allows, rounded up; INT32_MAX if none
// has a quota.
int cpu_quota(const std::filesystem::path& root = "/");

// What `ulimit -v` and `ulimit -d` leave; UINT64_MAX if neither is set.
uint64_t free_address_space_bytes();

// The free space where `file` would go; UINT64_MAX if unknown. Neither it nor its folders need
// exist. Throws a machine Error if nothing may be written there.
uint64_t writable_bytes(const std::filesystem::path& file);

}  // namespace sdfbake
