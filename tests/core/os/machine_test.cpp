// How much memory and processor time there is, in stand-in folders laid out as the kernel's are.
#include "core/os/machine.hpp"

#include <gtest/gtest.h>

#include <fstream>

#include "tests/scratch_folder.hpp"

namespace sdfbake {
namespace {

class Machine : public testing::Test {
 protected:
  Machine() {
    put("proc/meminfo", "MemTotal: 9000 kB\nMemFree: 1 kB\nMemAvailable: 8000 kB\n");
    put("proc/self/mountinfo",
        "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
        "30 22 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n");
  }

  // As in a container without a cgroup namespace: each mount starts at the container's group.
  void mount_version_one() {
    put("proc/self/mountinfo",
        "31 30 0:27 /docker/a /sys/fs/cgroup/cpu,cpuacct ro master:9 - cgroup cgroup "
        "rw,cpu,cpuacct\n"
        "32 30 0:28 /docker/a /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset\n"
        "33 30 0:29 /docker/a /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n");
  }

  void put(const std::string& name, const std::string& text) {
    std::filesystem::create_directories((root_.path() / name).parent_path());
    std::ofstream(root_.path() / name) << text;
  }

  ScratchFolder root_;
};

struct FreeMemory : Machine {
  uint64_t found() const { return free_memory_bytes(root_.path()); }
};

struct CpuQuota : Machine {
  int found() const { return cpu_quota(root_.path()); }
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
  mount_version_one();
  put("proc/self/cgroup", "5:cpu,cpuacct:/docker/a\n4:memory:/docker/a\n0::/\n");
  put("sys/fs/cgroup/memory/memory.limit_in_bytes", "700000\n");
  put("sys/fs/cgroup/memory/memory.usage_in_bytes", "300000\n");
  put("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 100000\n");
  EXPECT_EQ(found(), 500000U);
}

TEST_F(FreeMemory, ObeysTheLowerOfHighAndMaxAtEveryLevel) {
  put("proc/self/cgroup", "0::/job/step\n");
  put("sys/fs/cgroup/job/step/memory.max", "900000\n");
  put("sys/fs/cgroup/job/step/memory.high", "max\n");
  EXPECT_EQ(found(), 900000U);
  put("sys/fs/cgroup/job/step/memory.high", "800000\n");
  EXPECT_EQ(found(), 800000U);
  put("sys/fs/cgroup/job/memory.max", "max\n");
  put("sys/fs/cgroup/job/memory.high", "700000\n");
  put("sys/fs/cgroup/job/memory.current", "100000\n");
  EXPECT_EQ(found(), 600000U);
  put("sys/fs/cgroup/job/memory.current", "700001\n");  // it may pass memory.high
  EXPECT_EQ(found(), 0U);
}

TEST_F(FreeMemory, CountsOnlyTheReclaimableSlabAsFree) {
  put("proc/self/cgroup", "0::/\n");
  put("sys/fs/cgroup/memory.max", "500000\n");
  put("sys/fs/cgroup/memory.current", "490000\n");
  put("sys/fs/cgroup/memory.stat",
      "anon 40000\nshmem 9000\nslab_reclaimable 300000\nslab_unreclaimable 50000\nslab 350000\n");
  EXPECT_EQ(found(), 310000U);
}

TEST_F(CpuQuota, IsRoundedUp) {
  put("proc/self/cgroup", "0::/\n");
  EXPECT_EQ(found(), INT32_MAX);
  for (const auto& [text, cores] : {std::pair{"max 100000\n", INT32_MAX},
                                    {"1000 100000\n", 1},
                                    {"200000 100000\n", 2},
                                    {"250000 100000\n", 3},
                                    {"200000 50000\n", 4},
                                    {"17592186044415 1000\n", INT32_MAX}}) {
    put("sys/fs/cgroup/cpu.max", text);
    EXPECT_EQ(found(), cores) << text;
  }
}

TEST_F(CpuQuota, IsTheTightestOfTheGroupAndItsAncestors) {
  put("proc/self/cgroup", "0::/pod/container\n");
  put("sys/fs/cgroup/other/cpu.max", "100000 100000\n");
  put("sys/fs/cgroup/pod/cpu.max", "400000 100000\n");
  put("sys/fs/cgroup/pod/container/cpu.max", "max 100000\n");
  EXPECT_EQ(found(), 4);
  put("sys/fs/cgroup/pod/container/cpu.max", "800000 100000\n");
  EXPECT_EQ(found(), 4);
  put("sys/fs/cgroup/pod/container/cpu.max", "300000 100000\n");
  EXPECT_EQ(found(), 3);
}

TEST_F(CpuQuota, IsFoundInVersionOneBelowAContainersOwnGroup) {
  mount_version_one();
  put("proc/self/cgroup", "6:cpuset:/docker/a/other\n5:cpu,cpuacct:/docker/a/step\n0::/\n");
  for (const std::string group : {"cpu,cpuacct", "cpu,cpuacct/step", "cpu,cpuacct/other"}) {
    put("sys/fs/cgroup/" + group + "/cpu.cfs_quota_us", group.ends_with("other") ? "1\n" : "-1\n");
    put("sys/fs/cgroup/" + group + "/cpu.cfs_period_us", "100000\n");
  }
  EXPECT_EQ(found(), INT32_MAX);
  put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "550000\n");
  EXPECT_EQ(found(), 6);
  put("sys/fs/cgroup/cpu,cpuacct/step/cpu.cfs_quota_us", "150000\n");
  EXPECT_EQ(found(), 2);
}

TEST_F(CpuQuota, IsFoundWhereverItIsMounted) {
  put("proc/self/mountinfo", "30 22 0:26 /a\\134x2db /my\\040groups rw - cgroup2 none rw\n");
  put("proc/self/cgroup", "0::/a\\x2db/job:1\n");
  put("my groups/job:1/cpu.max", "300000 100000\n");
  EXPECT_EQ(found(), 3);
}

TEST_F(CpuQuota, IsNotThatOfANamespaceThatTheProcessHasLeft) {
  put("proc/self/cgroup", "0::/../elsewhere\n");
  put("sys/fs/cgroup/cpu.max", "100000 100000\n");
  EXPECT_EQ(found(), INT32_MAX);
}

}  // namespace
}  // namespace sdfbake
