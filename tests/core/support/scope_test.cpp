// What parallel loops and buffers take from the current scope.
#include "core/support/scope.hpp"

#include <gtest/gtest.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <mutex>
#include <optional>
#include <thread>

#include "core/support/buffer.hpp"
#include "sdfbake/error.hpp"
#include "tests/scopes.hpp"

namespace sdfbake {
namespace {

constexpr size_t kMegabyte = size_t{1} << 20;

TEST(Scope, ReachesEveryWorkerAndEndsWithItsGuard) {
  std::atomic<int> strays = 0;
  {
    const WithMemory limit(12345);
    parallel_for(200, 1, [&](size_t /*i*/) {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
      parallel_for(4, 1, [&](size_t /*j*/) { strays += memory_limit_bytes() != 12345 ? 1 : 0; });
    });
  }
  parallel_for(200, 1, [&](size_t /*i*/) { strays += memory_limit_bytes() != UINT64_MAX ? 1 : 0; });
  EXPECT_EQ(strays, 0);
}

TEST(Scope, OneThreadMeansTheCallerAlone) {
  const WithThreads one(1);
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<int> elsewhere = 0;
  parallel_for(200, 1, [&](size_t /*i*/) {
    std::this_thread::sleep_for(std::chrono::microseconds(100));
    elsewhere += std::this_thread::get_id() != caller ? 1 : 0;
  });
  EXPECT_EQ(elsewhere, 0);
}

// The most threads that were ever in a loop's body together, with a pool of three on a pretended
// machine of eight cores.
int most_at_work(int callers) {
  const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, 8);
  std::optional<ThreadPool> pool;
  tbb::task_arena(8).execute([&] { pool.emplace(3, callers); });
  std::mutex mutex;
  int at_work = 0;
  int most = 0;
  const auto count = [&](int change) {
    const std::scoped_lock lock(mutex);
    most = std::max(most, at_work += change);
  };
  std::vector<std::jthread> threads(callers);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      const ScopeGuard guard({.threads = &*pool});
      parallel_for(100, 1, [&](size_t /*i*/) {
        parallel_for(4, 1, [&](size_t /*j*/) {
          count(1);
          std::this_thread::sleep_for(std::chrono::milliseconds(2));
          count(-1);
        });
      });
    });
  }
  threads.clear();
  return most;
}

TEST(Scope, APoolGivesItsWorkersAndNoMore) {
  EXPECT_EQ(most_at_work(1), 3);
  EXPECT_EQ(most_at_work(2), 4);
}

TEST(Scope, AStopEndsALongLoopWithinAFewGrains) {
  std::stop_source source;
  const std::stop_token token = source.get_token();
  const ScopeGuard guard({.stop = &token});
  std::atomic<int> after_stop = 0;
  const auto body = [&](size_t /*i*/) {
    source.request_stop();
    ++after_stop;
  };
  EXPECT_THROW(parallel_for(100'000'000, 10, body), Cancelled);
  EXPECT_LE(after_stop, 100 * thread_count());
}

TEST(Scope, AnInnerLoopFinishesOrThrowsWhenItsNeighbourFails) {
  std::atomic<int> cut_short = 0;
  const auto body = [&](size_t outer) {
    if (outer == 0) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
      throw std::bad_alloc();
    }
    std::atomic<int> done = 0;
    parallel_for(200, 1, [&](size_t /*i*/) {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
      ++done;
    });
    cut_short += done != 200 ? 1 : 0;
  };
  EXPECT_THROW(parallel_for(2, 1, body), std::bad_alloc);
  EXPECT_EQ(cut_short, 0);
}

TEST(MemoryBudget, SmallAndLargeBuffersAreChargedUntilTheyAreFreed) {
  for (const size_t bytes : {size_t{1000}, 3 * kMegabyte}) {
    const WithMemory limit(bytes * 5 / 2);
    std::optional<Buffer<char>> first(bytes);
    const Buffer<char> second(bytes);
    EXPECT_THROW(first->reserve(bytes + 1), OverBudget);
    first.reset();
    EXPECT_NO_THROW(first.emplace(bytes));
  }
}

TEST(MemoryBudget, ABufferRepaysTheBudgetThatItWasChargedTo) {
  std::optional<Buffer<char>> outliving;
  std::shared_ptr<MemoryBudget> first;
  {
    const WithMemory limit(8 * kMegabyte);
    first = limit.budget;
    outliving.emplace(2 * kMegabyte);
  }
  EXPECT_LE(first->available_bytes(), 6 * kMegabyte);
  const WithMemory second(kMegabyte);
  outliving.reset();
  EXPECT_EQ(first->available_bytes(), 8 * kMegabyte);
  EXPECT_EQ(second.budget->available_bytes(), kMegabyte);
}

}  // namespace
}  // namespace sdfbake
