#include "api/backends.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <utility>

#include "api/failure.hpp"
#include "core/os/machine.hpp"
#include "core/support/memory_budget.hpp"
#include "core/support/parallel.hpp"

namespace sdfbake {
namespace {

// CUDA reserves gigabytes of addresses. Under a tighter `ulimit -v` it would fail to start, or take
// the room that the job was admitted with.
constexpr uint64_t kCudaAddressBytes = uint64_t{32} << 30;

// What the driver takes of the host's memory, with some to spare.
constexpr double kCudaHostBytes = 256 << 20;

bool has_room_for_cuda(const Estimate& estimate) {
  const MemoryBudget* budget = current_scope().memory;
  const bool driver_counts = budget != nullptr && budget->covers_process();
  return free_address_space_bytes() >= kCudaAddressBytes &&
         (!driver_counts ||
          estimate.memory_bytes + kCudaHostBytes <= static_cast<double>(budget->limit_bytes()));
}

std::string instruction_set_asked_for() {
  const char* asked = std::getenv("SDFBAKE_CPU");
  if (asked == nullptr || *asked == '\0') return {};
  const std::vector<std::string> sets = cpu_instruction_sets();
  if (std::find(sets.begin(), sets.end(), asked) == sets.end()) {
    throw Error(Fault::kUsage, {}, fmt::format("SDFBAKE_CPU is '{}', which this CPU lacks", asked),
                fmt::format("set it to one of {}", fmt::join(sets, ", ")));
  }
  return asked;
}

Error gpu_lost() {
  return {Fault::kMachine, {}, std::string(kGpuLost), "run again, or use --backend auto"};
}

}  // namespace

Backends::Backends(const ContextOptions& options, BackendSource source)
    : options_(options),
      source_(std::move(source)),
      own_host_(options.backend == BackendKind::kReference
                    ? make_reference_backend()
                    : make_cpu_backend(instruction_set_asked_for())) {
  if (options.backend == BackendKind::kCuda) start_gpu();
}

void Backends::start_gpu() {
  const CudaOptions cuda = {options_.device, options_.max_device_memory_bytes.value_or(UINT64_MAX)};
  gpu_ = std::async(std::launch::async | std::launch::deferred, source_.start, cuda);
}

bool Backends::choose_gpu(const Estimate& estimate, size_t bakes_left) {
  if (options_.backend != BackendKind::kAuto) return options_.backend == BackendKind::kCuda;
  const double saving = estimate.cpu_seconds / thread_count() - estimate.gpu_seconds;
  const std::scoped_lock lock(mutex_);
  savings_seconds_ += std::max(saving, 0.0);
  ++jobs_seen_;
  if (gpu_failed_ || saving <= 0) return false;

  if (!gpu_.valid()) {
    const double later_savings = savings_seconds_ / jobs_seen_ * (bakes_left - 1);
    if (saving + later_savings <= kCudaStartSeconds) return false;
    if (!source_.may_be_present() || !has_room_for_cuda(estimate)) return false;
    start_gpu();
  }
  // Small jobs stay on the CPU until the GPU is up.
  return saving > kCudaStartSeconds ||
         gpu_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

Backend& Backends::gpu() {
  std::unique_lock lock(mutex_);
  if (!gpu_.valid()) start_gpu();
  const auto started = gpu_;  // threads may share a future only through copies
  lock.unlock();
  return *started.get();
}

bool Backends::note_gpu_failure() {
  const std::scoped_lock lock(mutex_);
  return !std::exchange(gpu_failed_, true);
}

void Backends::run(bool on_gpu, Warnings& warnings, const std::function<void(Backend&)>& use) {
  if (on_gpu) {
    Backend* started = nullptr;
    try {
      started = &gpu();
      use(*started);
      return;
    } catch (...) {
      const Error error = current_error();
      if (error.fault() != Fault::kMachine) throw;
      if (options_.backend == BackendKind::kCuda) {
        if (started != nullptr && started->is_lost() && !note_gpu_failure()) throw gpu_lost();
        throw;
      }
      if (note_gpu_failure())
        warnings.add("gpu", fmt::format("using the CPU in place of the GPU: {}", error.cause()));
    }
  }
  use(source_.host != nullptr ? *source_.host : *own_host_);
}

}  // namespace sdfbake
