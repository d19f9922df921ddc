// How much memory there is, and how jobs share it.
#include "app/machine.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <thread>
#include <vector>

#include "app/batch/memory_budget.hpp"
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

TEST(MemoryBudget, RefusesToGrowWhereWaitingCouldNeverEnd) {
  MemoryBudget budget(100, 100);
  MemoryBudget::Lease first(budget, 30);
  MemoryBudget::Lease second(budget, 30);
  EXPECT_FALSE(first.grow(71));
  EXPECT_TRUE(second.grow(70));
}

// The most jobs of this size that were ever at work together.
int most_at_work(MemoryBudget& budget, uint64_t bytes) {
  std::atomic<int> at_work = 0;
  std::vector<int> most(8);
  std::vector<std::jthread> threads;
  threads.reserve(most.size());
  for (int& seen : most) {
    threads.emplace_back([&] {
      for (int job = 0; job < 200; ++job) {
        MemoryBudget::Lease lease(budget, 1);
        EXPECT_TRUE(lease.grow(bytes));
        seen = std::max(seen, ++at_work);
        std::this_thread::yield();
        --at_work;
      }
    });
  }
  threads.clear();
  return *std::max_element(most.begin(), most.end());
}

TEST(MemoryBudget, JobsAtWorkNeverExceedIt) {
  MemoryBudget budget(100, 100);
  EXPECT_LE(most_at_work(budget, 30), 3);
  EXPECT_EQ(most_at_work(budget, 60), 1);
}

TEST(MemoryBudget, LargeJobsWorkTwoAtATime) {
  MemoryBudget budget(1000, 10);
  EXPECT_LE(most_at_work(budget, 30), 2);
}

}  // namespace
}  // namespace sdfbake
