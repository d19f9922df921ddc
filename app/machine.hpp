// How much memory and disk the machine leaves to this process.
#pragma once

#include <cstdint>
#include <filesystem>

namespace sdfbake {

// What the kernel could hand out without swapping, or less if a cgroup (v1 or v2) that this process
// is in leaves less. `root` is where /proc and /sys are.
uint64_t free_memory_bytes(const std::filesystem::path& root = "/");

// What `ulimit -v` and `ulimit -d` leave; UINT64_MAX if neither is set.
uint64_t free_address_space_bytes();

// On the file system that would hold `file`, which need not exist; UINT64_MAX if unknown.
uint64_t free_disk_bytes(const std::filesystem::path& file);

}  // namespace sdfbake
