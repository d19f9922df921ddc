#include "app/batch/batch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <new>
#include <system_error>
#include <thread>

#include "app/batch/memory_budget.hpp"
#include "app/failure.hpp"
#include "app/report/console.hpp"
#include "app/stopwatch.hpp"
#include "core/support/parallel.hpp"

namespace sdfbake {
namespace {

// Reading takes the file's bytes and up to about three times as much for the mesh.
constexpr uint64_t kReadingFactor = 4;
// For each thread. A job much larger than this has work enough for several threads.
constexpr uint64_t kSideBySideBytes = uint64_t{64} << 20;

uint64_t bytes_to_read(const BatchItem& job) {
  std::error_code unknown;
  const uint64_t size = std::filesystem::file_size(job.input, unknown);
  return unknown ? 0 : size * kReadingFactor;
}

// Each job in flight has a thread of its own, beside the pool that the loops share. Where the user
// has allowed only some of the cores, those two kinds split them.
size_t settle_jobs_in_flight(size_t jobs, const Common& common) {
  const size_t threads = thread_count();
  if (!common.spares_cores) return std::min(jobs, threads);
  const size_t in_flight = std::min(jobs, (threads + 1) / 2);
  if (in_flight > 1) limit_threads(static_cast<int>(threads - in_flight + 1));
  return in_flight;
}

class Batch {
 public:
  Batch(const std::vector<BatchItem>& jobs, const Common& common, const BatchWork& work)
      : jobs_(jobs),
        common_(common),
        work_(work),
        budget_(common.max_memory_bytes, kSideBySideBytes * thread_count()),
        in_flight_(settle_jobs_in_flight(jobs.size(), common)) {}

  Exit run() {
    Stopwatch clock;
    {
      std::vector<std::jthread> helpers;
      try {
        while (helpers.size() + 1 < in_flight_) helpers.emplace_back([this] { take_jobs(); });
      } catch (const std::system_error& error) {
        log_detail(fmt::format("only {} meshes at a time: {}", helpers.size() + 1, error.what()));
      }
      take_jobs();
    }
    hide_progress();
    if (jobs_.size() != 1) log_summary(clock.lap_ms() / 1000);
    return code_;
  }

 private:
  void take_jobs() {
    for (size_t index = next_job_++; index < jobs_.size(); index = next_job_++) {
      Stopwatch clock;
      Report report;
      try {
        run_job(index, report);
      } catch (...) {
        report.status = Status::kFailed;
        report.error = current_error(jobs_[index].input.string());
      }
      report.timings.total_ms = clock.lap_ms();
      finish(index, std::move(report));
    }
  }

  void run_job(size_t index, Report& report) {
    if (jobs_[index].error) throw Error(*jobs_[index].error);
    if (in_flight_ > 1) {
      try {
        attempt(index, bytes_to_read(jobs_[index]), report);
        return;
      } catch (const std::bad_alloc&) {
        report = {};
      }
    }
    attempt(index, common_.max_memory_bytes, report);
  }

  void attempt(size_t index, uint64_t first_bytes, Report& report) {
    MemoryBudget::Lease lease(budget_, first_bytes);
    const auto reserve = [&](double bytes) {
      if (!lease.grow(static_cast<uint64_t>(bytes))) throw std::bad_alloc();
    };
    const auto progress = [this, index](double share) {
      if (!shows_progress_) return;
      const std::scoped_lock lock(mutex_);
      shares_[index] = std::max(shares_[index], share);
      draw_progress();
    };
    progress(0);
    work_.run({jobs_[index], jobs_.size() - index, common_.max_memory_bytes, reserve, progress},
              report);
  }

  void finish(size_t index, Report report) {
    const std::scoped_lock lock(mutex_);
    shares_.erase(index);
    finished_.emplace(index, std::move(report));
    for (; finished_.contains(printed_); ++printed_) {
      print(jobs_[printed_], finished_.extract(printed_).mapped());
    }
    if (shows_progress_) draw_progress();
  }

  void print(const BatchItem& job, const Report& report) {
    log_warnings(warnings_beside_error(report), job.input.string());
    if (report.error) {
      log_error(*report.error);
      code_ = std::max(code_, exit_of(*report.error));
    }
    if (report.status == Status::kDifferent) code_ = std::max(code_, Exit::kDifferent);
    ++counts_[report.status];
    work_.print(job, report,
                jobs_.size() > 1 ? fmt::format("[{}/{}] ", printed_ + 1, jobs_.size()) : "");
  }

  void draw_progress() const {
    const size_t done = printed_ + finished_.size();
    double share = done;
    for (const auto& [index, part] : shares_) share += part;
    show_progress(share / jobs_.size(), jobs_.size() == 1
                                            ? jobs_[0].input.filename().string()
                                            : fmt::format("{} of {} meshes", done, jobs_.size()));
  }

  void log_summary(double seconds) {
    std::string text = fmt::format("{} {}", counts_[Status::kOk], work_.done);
    if (const size_t count = counts_[Status::kSkipped]) text += fmt::format(", {} skipped", count);
    if (const size_t count = counts_[Status::kDifferent]) {
      text += fmt::format(", {} different", count);
    }
    log_info(fmt::format("{}, {} failed, in {:.2f} s", text, counts_[Status::kFailed], seconds));
  }

  const std::vector<BatchItem>& jobs_;
  const Common& common_;
  const BatchWork& work_;
  MemoryBudget budget_;
  const size_t in_flight_;
  const bool shows_progress_ = shows_progress();
  std::atomic<size_t> next_job_ = 0;

  std::mutex mutex_;                   // guards the rest
  std::map<size_t, double> shares_;    // of the jobs in flight
  std::map<size_t, Report> finished_;  // waiting for an earlier job
  size_t printed_ = 0;
  std::map<Status, size_t> counts_;
  Exit code_ = Exit::kSuccess;
};

}  // namespace

Exit run_batch(const std::vector<BatchItem>& jobs, const Common& common, const BatchWork& work) {
  return Batch(jobs, common, work).run();
}

}  // namespace sdfbake
