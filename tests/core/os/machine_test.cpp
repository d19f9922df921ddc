// How much memory there is.
#include "core/os/machine.hpp"

#include <gtest/gtest.h>

#include <fstream>

#include "tests/scratch_folder.hpp"

namespace sdfbake {
namespace {

class FreeMemory : public testing::Test {
 protected:
  FreeMemory() { put("proc/meminfo", "MemTotal: 9000 kB\nMemFree: 1 kB\nMemAvailable: 8000 kB\n"); }

  void put(const std::string& name, const std::string& text) {
    std::filesystem::create_directories((root_.path() / name).parent_path());
    std::ofstream(root_.path() / name) << text;
  }
  uint64_t found() const { return free_memory_bytes(root_.path()); }

  ScratchFolder root_;
};

TEST_F(FreeMemory, IsWhatTheKernelHasAvailableUnlessACgroupLimitsIt) {
  put("proc/self/cgroup", "0::/job\n");
  put("sys/fs/cgroup/job/memory.max", "max\n");
  EXPECT_EQ(found(), 8000U * 1024);
}

TEST_F(FreeMemory, ObeysAParentCgroupAndCountsItsCacheAsFree) {
  put("proc/self/cgroup", "0::/job/step\n");
  put("sys/fs/cgroup/job/step/memory.max", "900000\n");
  put("sys/fs/cgroup/job/memory.max", "500000\n");
  put("sys/fs/cgroup/job/memory.current", "400000\n");
  put("sys/fs/cgroup/job/memory.stat", "anon 100000\ninactive_file 250000\nactive_file 50000\n");
  EXPECT_EQ(found(), 400000U);
}

TEST_F(FreeMemory, ObeysTheVersionOneCgroupThatAContainerSeesAsItsRoot) {
  put("proc/self/cgroup", "5:cpu,cpuacct:/docker/a\n4:memory:/docker/a\n0::/\n");
  put("sys/fs/cgroup/memory/memory.limit_in_bytes", "700000\n");
  put("sys/fs/cgroup/memory/memory.usage_in_bytes", "300000\n");
  put("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 100000\n");
  EXPECT_EQ(found(), 500000U);
}

}  // namespace
}  // namespace sdfbake
