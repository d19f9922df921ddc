// Loops on all threads. Every parallel loop goes through here, so that a ThreadSanitizer build,
// which cannot see into an uninstrumented oneTBB, can run them all on plain threads.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/support/scope.hpp"

namespace sdfbake {

// A reference to something callable as body(begin, end).
class RangeBody {
 public:
  template <class Body>
  RangeBody(const Body& body)
      : body_(&body), call_([](const void* erased, size_t begin, size_t end) {
          (*static_cast<const Body*>(erased))(begin, end);
        }) {}
  void operator()(size_t begin, size_t end) const { call_(body_, begin, end); }

 private:
  const void* body_;
  void (*call_)(const void*, size_t, size_t);
};

// Calls body(begin, end) on ranges that cover [0, count). `grain` is the least work worth a task:
// up to that, the calling thread does it all. An exception from any range is rethrown. The body
// runs in the caller's scope, and a stop is checked for between ranges.
void parallel_ranges(size_t count, size_t grain, RangeBody body);

// Calls body(i) for each i in [0, count).
template <class Body>
void parallel_for(size_t count, size_t grain, const Body& body) {
  parallel_ranges(count, grain, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) body(i);
  });
}

// Calls both, side by side if that is worth a task. The caller takes the first, and does not help
// with the second's loops: so the first should be the longer.
template <class First, class Second>
void parallel_pair(bool is_worth_it, const First& first, const Second& second) {
  parallel_for(2, is_worth_it ? 1 : 2, [&](size_t i) { i == 0 ? first() : second(); });
}

// Returns body(begin, end) for each run of exactly `run` items, in order. The runs do not depend
// on the thread count, so folding the results gives the same bits every time.
template <class Body>
auto map_runs(size_t count, size_t run, const Body& body) {
  std::vector<decltype(body(size_t{}, size_t{}))> results((count + run - 1) / run);
  parallel_for(results.size(), 1,
               [&](size_t i) { results[i] = body(i * run, std::min(count, (i + 1) * run)); });
  return results;
}

// Replaces each value by the sum of those before it, and returns the sum of all.
uint64_t exclusive_scan(uint32_t* values, size_t count);

// Loads and sets up what the first loop would have to, but starts no thread.
void start_scheduler();

// The cores that the process may run on, or fewer if its cgroup has a quota.
int default_thread_count();

// How many threads the current scope's loops use.
int thread_count();

// The threads of a Scope.
class ThreadPool {
 public:
  // A loop runs on its caller and at most `threads` - 1 workers, and on no more threads than there
  // are cores; by default, on default_thread_count(). So many `callers` can be in loops at once,
  // sharing the workers; more wait for their turn.
  explicit ThreadPool(std::optional<int> threads, int callers = 1);
  ~ThreadPool();

  int size() const { return size_; }

 private:
  friend void parallel_ranges(size_t count, size_t grain, RangeBody body);
  struct Arena;

  int size_;
  std::unique_ptr<Arena> arena_;
};

}  // namespace sdfbake
