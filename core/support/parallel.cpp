#include "core/support/parallel.hpp"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <future>
#include <numeric>
#include <thread>
#include <utility>

#include "core/os/cores.hpp"
#include "core/os/machine.hpp"

namespace sdfbake {

struct ThreadPool::Arena : tbb::task_arena {
  using tbb::task_arena::task_arena;
};

namespace {

// A loop looks for a stop after at most this many grains.
constexpr size_t kGrainsBetweenChecks = 8;

int core_count() { return tbb::this_task_arena::max_concurrency(); }

#ifdef SDFBAKE_PLAIN_THREADS
// ThreadSanitizer cannot see oneTBB's forks and joins, but it sees those of plain threads. Dealing
// the ranges out in turn puts neighbours, which are the likeliest to race, on different threads.
void run_on_threads(tbb::task_arena* /*arena*/, size_t count, size_t grain, RangeBody body) {
  const size_t stride = grain * thread_count();
  std::vector<std::future<void>> threads;
  for (size_t first = 0; first < std::min(count, stride); first += grain) {
    threads.push_back(std::async(std::launch::async, [=] {
      for (size_t begin = first; begin < count; begin += stride) {
        body(begin, std::min(count, begin + grain));
      }
    }));
  }
  for (std::future<void>& thread : threads) thread.get();
}
#else
// Call it as a thread begins a range. By its first, oneTBB has started some more workers.
void spread_threads(std::thread::id caller) {
  thread_local bool has_core = false;
  if (std::exchange(has_core, true)) return;
  std::this_thread::get_id() == caller ? take_core() : take_free_core();
  std::this_thread::yield();  // to any that was put on this core, so that it can leave
}

void run_on_threads(tbb::task_arena* arena, size_t count, size_t grain, RangeBody body) {
  const std::thread::id caller = std::this_thread::get_id();
  const auto run = [&] {
    // Isolated, a waiting thread takes only this loop's tasks, so a caller may hold a lock.
    tbb::this_task_arena::isolate([&] {
      // Otherwise an exception in a loop around this one would end it early, without a word.
      tbb::task_group_context own(tbb::task_group_context::isolated);
      tbb::parallel_for(
          tbb::blocked_range<size_t>(0, count, grain),
          [&](const tbb::blocked_range<size_t>& range) {
            spread_threads(caller);
            body(range.begin(), range.end());
          },
          own);
    });
  };
  arena != nullptr ? arena->execute(run) : run();
}
#endif

}  // namespace

ThreadPool::ThreadPool(std::optional<int> threads, int callers)
    : size_(std::min(threads ? *threads : default_thread_count(), core_count())) {
  // With all cores, the calling thread's own arena is just what is wanted.
  if (size_ > 1 && size_ < core_count()) {
    arena_ = std::make_unique<Arena>(size_ - 1 + callers, callers);
  }
}

ThreadPool::~ThreadPool() = default;

void parallel_ranges(size_t count, size_t grain, RangeBody body) {
  const Scope scope = current_scope();
  const auto run_in_scope = [&](size_t begin, size_t end) {
    const ScopeGuard guard(scope);
    while (begin < end) {
      check_cancelled();
      const bool is_long = (end - begin) / kGrainsBetweenChecks > grain;
      const size_t next = is_long ? begin + kGrainsBetweenChecks * grain : end;
      body(std::exchange(begin, next), next);
    }
  };
  const ThreadPool* pool = scope.threads;
  if (count <= grain || (pool != nullptr && pool->size() == 1)) return run_in_scope(0, count);
  run_on_threads(pool != nullptr ? pool->arena_.get() : nullptr, count, grain, run_in_scope);
}

uint64_t exclusive_scan(uint32_t* values, size_t count) {
  constexpr size_t kRun = size_t{1} << 16;
  std::vector<uint64_t> starts = map_runs(count, kRun, [&](size_t begin, size_t end) {
    return std::accumulate(values + begin, values + end, uint64_t{0});
  });
  uint64_t total = 0;
  for (uint64_t& start : starts) total += std::exchange(start, total);
  parallel_for(starts.size(), 1, [&](size_t run) {
    auto sum = static_cast<uint32_t>(starts[run]);
    const size_t end = std::min(count, (run + 1) * kRun);
    for (size_t i = run * kRun; i < end; ++i) sum += std::exchange(values[i], sum);
  });
  return total;
}

void start_scheduler() {
  // The scheduler lasts as long as some arena does.
  static tbb::task_arena arena;
  arena.initialize();
}

int default_thread_count() {
  static const int quota = cpu_quota();  // oneTBB heeds the affinity mask, but not this
  return std::min(quota, core_count());
}

int thread_count() {
  const ThreadPool* pool = current_scope().threads;
  return pool != nullptr ? pool->size() : core_count();
}

}  // namespace sdfbake
