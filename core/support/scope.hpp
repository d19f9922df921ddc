// What the work on this thread runs under: its threads, its memory, and who watches it. Parallel
// loops hand the scope on to their workers, so no stage has to pass it along.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <stop_token>
#include <string_view>

namespace sdfbake {

class MemoryBudget;
class ThreadPool;

// Passes progress on to a listener: one call at a time, and only when there is news.
class ProgressRelay {
 public:
  using Listener = std::function<void(std::string_view stage, double share)>;

  explicit ProgressRelay(Listener listener) : listener_(std::move(listener)) {}
  void report(const char* stage, double share);

 private:
  const Listener listener_;
  std::mutex mutex_;
  std::atomic<const char*> stage_ = nullptr;
  std::atomic<int> step_ = 0;
};

// Null stands for all cores, no limit, no way to stop, and no listener.
struct Scope {
  ThreadPool* threads = nullptr;
  MemoryBudget* memory = nullptr;
  const std::stop_token* stop = nullptr;
  ProgressRelay* progress = nullptr;
};

const Scope& current_scope();

// Makes a scope this thread's current one, for as long as the guard lives.
class ScopeGuard {
 public:
  explicit ScopeGuard(const Scope& scope);
  ScopeGuard(const ScopeGuard&) = delete;
  ScopeGuard& operator=(const ScopeGuard&) = delete;
  ~ScopeGuard();

 private:
  Scope before_;
};

// Throws Cancelled if the work is to stop. Parallel loops call it themselves; a serial loop that
// can take long calls it as it goes. It costs a few nanoseconds.
void check_cancelled();

// Says that a share, from 0 to 1, of a stage is done, and checks for a stop. `stage` is a literal
// for people, such as "repairing"; a share of 0 starts it. Any thread may call it, and often.
void report_progress(const char* stage, double share = 0);

// Reports a stage whose parts are done in any order, by any thread.
class ProgressCounter {
 public:
  ProgressCounter(const char* stage, size_t parts) : stage_(stage), parts_(parts) {
    report_progress(stage);
  }
  void add(size_t parts = 1) {
    report_progress(stage_, static_cast<double>(done_ += parts) / static_cast<double>(parts_));
  }

 private:
  const char* stage_;
  size_t parts_;
  std::atomic<size_t> done_ = 0;
};

}  // namespace sdfbake
