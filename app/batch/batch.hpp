// Runs jobs side by side within the memory budget, and reports them in their order.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "app/batch/items.hpp"
#include "app/commands/command.hpp"
#include "app/report/report.hpp"

namespace sdfbake {

// What a job gets from the batch.
struct Turn {
  const BatchItem& job;
  size_t jobs_left;  // this one and those after it
  uint64_t max_memory_bytes;
  // Waits until the job may take this much memory. Call it once, before the large work.
  std::function<void(double bytes)> reserve;
  // The share of the job that is done. Any thread may call it.
  std::function<void(double)> progress;
};

struct BatchWork {
  // Fills in the report, or throws. It may be called again for a job that ran out of memory beside
  // others, and then runs alone.
  std::function<void(const Turn&, Report&)> run;
  // Called for one job at a time, after its warnings and its error have been logged. `counter` is
  // such as "[2/7] ", or empty for a single job.
  std::function<void(const BatchItem&, const Report&, const std::string& counter)> print;
  std::string done;  // the summary's word for a job that went well
};

// Returns the highest of the jobs' exit codes.
Exit run_batch(const std::vector<BatchItem>& jobs, const Common& common, const BatchWork& work);

}  // namespace sdfbake
