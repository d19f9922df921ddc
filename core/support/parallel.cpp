#include "core/support/parallel.hpp"

#include <tbb/blocked_range.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <future>
#include <numeric>
#include <optional>
#include <utility>

namespace sdfbake {
namespace {

#ifdef SDFBAKE_PLAIN_THREADS
// ThreadSanitizer cannot see oneTBB's forks and joins, but it sees those of plain threads. Dealing
// the ranges out in turn puts neighbours, which are the likeliest to race, on different threads.
void run_on_threads(size_t count, size_t grain, RangeBody body) {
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
void run_on_threads(size_t count, size_t grain, RangeBody body) {
  // Isolated, a waiting thread takes only this loop's tasks, so a caller may hold a lock.
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(
        tbb::blocked_range<size_t>(0, count, grain),
        [&](const tbb::blocked_range<size_t>& range) { body(range.begin(), range.end()); });
  });
}
#endif

}  // namespace

void parallel_ranges(size_t count, size_t grain, RangeBody body) {
  if (count > grain) {
    run_on_threads(count, grain, body);
  } else if (count > 0) {
    body(0, count);
  }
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

int thread_count() {
  const size_t allowed =
      tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  return std::min(static_cast<int>(allowed), tbb::this_task_arena::max_concurrency());
}

void limit_threads(int count) {
  static std::optional<tbb::global_control> limit;
  limit.emplace(tbb::global_control::max_allowed_parallelism, count);
}

}  // namespace sdfbake
