// How the items of a batch share the memory.
#include "app/batch/memory_queue.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

namespace sdfbake {
namespace {

TEST(MemoryQueue, RefusesToGrowWhereWaitingCouldNeverEnd) {
  MemoryQueue queue(100, 100);
  MemoryQueue::Lease first(queue, 30);
  MemoryQueue::Lease second(queue, 30);
  EXPECT_FALSE(first.grow(71));
  EXPECT_TRUE(second.grow(70));
}

// The most jobs of this size that were ever at work together.
int most_at_work(MemoryQueue& queue, uint64_t bytes) {
  std::atomic<int> at_work = 0;
  std::vector<int> most(8);
  std::vector<std::jthread> threads;
  threads.reserve(most.size());
  for (int& seen : most) {
    threads.emplace_back([&] {
      for (int job = 0; job < 200; ++job) {
        MemoryQueue::Lease lease(queue, 1);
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

TEST(MemoryQueue, JobsAtWorkNeverExceedIt) {
  MemoryQueue queue(100, 100);
  EXPECT_LE(most_at_work(queue, 30), 3);
  EXPECT_EQ(most_at_work(queue, 60), 1);
}

TEST(MemoryQueue, LargeJobsWorkTwoAtATime) {
  MemoryQueue queue(1000, 10);
  EXPECT_LE(most_at_work(queue, 30), 2);
}

}  // namespace
}  // namespace sdfbake
