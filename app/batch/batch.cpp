#include "app/batch/batch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <new>
#include <system_error>
#include <thread>

#include "api/backends.hpp"
#include "api/failure.hpp"
#include "api/stopwatch.hpp"
#include "app/batch/memory_queue.hpp"
#include "app/report/console.hpp"
#include "app/report/review.hpp"
#include "core/support/memory_budget.hpp"
#include "core/support/parallel.hpp"

namespace sdfbake {
namespace {

// Reading takes the file's bytes and up to about three times as much for the mesh.
constexpr uint64_t kReadingFactor = 4;
// For each thread. An item much larger than this has work enough for several threads.
constexpr uint64_t kSideBySideBytes = uint64_t{64} << 20;

uint64_t bytes_to_read(const BatchItem& item) {
  std::error_code unknown;
  const uint64_t size = std::filesystem::file_size(item.input, unknown);
  return unknown ? 0 : size * kReadingFactor;
}

// Each item in flight has a thread of its own, beside the workers that the loops share. Where the
// user or a quota has allowed only some of the cores, those two kinds split them.
bool spares_cores() { return thread_count() < ThreadPool(INT32_MAX).size(); }

int count_in_flight(size_t items) {
  const int most = spares_cores() ? (thread_count() + 1) / 2 : thread_count();
  return static_cast<int>(std::clamp<size_t>(items, 1, most));
}

// How much of an item is done when a share of one of its stages is.
double share_of_item(std::string_view stage, double share) {
  if (stage == "reading") return 0.05 * share;
  if (stage == "parsing") return 0.05;
  if (stage == kMeasuring) return 0.2 + 0.6 * share;
  if (stage == "sampling") return 0.2 + 0.2 * share;
  if (stage == "answering") return 0.4 + 0.5 * share;
  if (stage == "meshing") return 0.8 + 0.1 * share;
  if (stage == "writing" || stage == "comparing") return 0.9 + 0.1 * share;
  return 0.1 + 0.1 * share;
}

class Batch {
 public:
  Batch(const std::vector<BatchItem>& items, const BatchWork& work)
      : items_(items),
        work_(work),
        queue_(memory_bytes_, kSideBySideBytes * thread_count()),
        in_flight_(count_in_flight(items.size())),
        threads_(thread_count() - (spares_cores() ? in_flight_ - 1 : 0), in_flight_) {}

  Exit run() {
    // Only an item's own work may fail for want of memory, not the telling of it.
    const ScopeGuard unlimited({});
    Stopwatch clock;
    {
      std::vector<std::jthread> helpers;
      try {
        while (std::ssize(helpers) + 1 < in_flight_) helpers.emplace_back([this] { take_items(); });
      } catch (const std::system_error& error) {
        log_detail(fmt::format("only {} {} at a time: {}", helpers.size() + 1, work_.things,
                               error.what()));
      }
      take_items();
    }
    hide_progress();
    if (items_.size() != 1 && !work_.done.empty()) log_summary(clock.lap_ms() / 1000);
    return code_;
  }

 private:
  void take_items() {
    for (size_t index = next_item_++; index < items_.size(); index = next_item_++) {
      Stopwatch clock;
      Report report;
      try {
        run_item(index, report);
      } catch (...) {
        report.status = Status::kFailed;
        report.error = current_error(items_[index].input.string());
      }
      report.timings.total_ms = clock.lap_ms();
      finish(index, std::move(report));
    }
  }

  void run_item(size_t index, Report& report) {
    if (items_[index].error) throw Error(*items_[index].error);
    if (in_flight_ > 1) {
      try {
        attempt(index, bytes_to_read(items_[index]), report);
        return;
      } catch (const std::bad_alloc&) {
        report = {};
      }
    }
    attempt(index, memory_bytes_, report);
  }

  void attempt(size_t index, uint64_t first_bytes, Report& report) {
    MemoryQueue::Lease lease(queue_, first_bytes);
    const auto reserve = [&](double bytes) {
      if (!lease.grow(static_cast<uint64_t>(bytes))) throw std::bad_alloc();
    };
    ProgressRelay progress([this, index](std::string_view stage, double share) {
      const std::scoped_lock lock(mutex_);
      shares_[index] = std::max(shares_[index], share_of_item(stage, share));
      stage_ = stage_text(stage, share);
      draw_progress();
    });
    const ScopeGuard guard({&threads_, budget_, nullptr, shows_progress_ ? &progress : nullptr});
    work_.run({items_[index], items_.size() - index, reserve}, report);
  }

  void finish(size_t index, Report report) {
    const std::scoped_lock lock(mutex_);
    shares_.erase(index);
    finished_.emplace(index, std::move(report));
    for (; finished_.contains(printed_); ++printed_) {
      print(items_[printed_], finished_.extract(printed_).mapped());
    }
    if (shows_progress_) draw_progress();
  }

  void print(const BatchItem& item, const Report& report) {
    log_warnings(warnings_beside_error(report), item.input.string());
    if (report.error) {
      if (report.error->cause() != kGpuLost) log_error(*report.error);
      code_ = std::max(code_, exit_of(*report.error));
    }
    if (report.status == Status::kDifferent) code_ = std::max(code_, Exit::kDifferent);
    ++counts_[report.status];
    review_.add(item.name.empty() ? item.input : item.name, report);
    work_.print(item, report,
                items_.size() > 1 ? fmt::format("[{}/{}] ", printed_ + 1, items_.size()) : "");
  }

  void draw_progress() const {
    const size_t done = printed_ + finished_.size();
    double share = done;
    for (const auto& [index, part] : shares_) share += part;
    show_progress(share / items_.size(),
                  items_.size() == 1
                      ? items_[0].input.filename().string() + ": " + stage_
                      : fmt::format("{} of {} {}", done, items_.size(), work_.things));
  }

  void log_summary(double seconds) {
    // A log without warnings keeps the shape that scripts know: a line a mesh, and the summary.
    if (shows_progress_ || !review_.has_only_failures()) {
      for (const std::string& line : review_.lines()) log_info(line);
    }
    std::string text = fmt::format("{} {}", counts_[Status::kOk], work_.done);
    if (const size_t count = counts_[Status::kSkipped]) text += fmt::format(", {} skipped", count);
    if (const size_t count = counts_[Status::kDifferent]) {
      text += fmt::format(", {} different", count);
    }
    log_info(fmt::format("{}, {} failed, in {:.2f} s", text, counts_[Status::kFailed], seconds));
  }

  const std::vector<BatchItem>& items_;
  const BatchWork& work_;
  MemoryBudget* const budget_ = current_scope().memory;
  const uint64_t memory_bytes_ = memory_limit_bytes();
  MemoryQueue queue_;
  const int in_flight_;
  ThreadPool threads_;
  const bool shows_progress_ = shows_progress();
  std::atomic<size_t> next_item_ = 0;

  std::mutex mutex_;                   // guards the rest
  std::map<size_t, double> shares_;    // of the items in flight
  std::map<size_t, Report> finished_;  // waiting for an earlier item
  size_t printed_ = 0;
  std::map<Status, size_t> counts_;
  std::string stage_;  // the latest that an item reported
  Review review_;
  Exit code_ = Exit::kSuccess;
};

}  // namespace

Exit run_batch(const std::vector<BatchItem>& items, const BatchWork& work) {
  return Batch(items, work).run();
}

}  // namespace sdfbake
