// Picks the back end for each job, and keeps the GPU once it has started.
#pragma once

#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <string_view>

#include "core/pipeline/backend.hpp"
#include "core/support/error.hpp"
#include "cuda/card.hpp"
#include "cuda/cuda_backend.hpp"
#include "sdfbake/options.hpp"

namespace sdfbake {

// Where the back ends come from. Tests pass a GPU that is wrong, busy or out of memory.
struct BackendSource {
  std::function<bool()> may_be_present = cuda_may_be_present;
  std::function<std::unique_ptr<Backend>(const CudaOptions&)> start = make_cuda_backend;
  Backend* host = nullptr;  // in place of the CPU's or the reference
};

// What it costs a command to start CUDA and to end it.
constexpr double kCudaStartSeconds = 0.28;

constexpr std::string_view kGpuLost =
    "the GPU has failed earlier, and this process cannot use it again";

// Several threads may use this at once.
class Backends {
 public:
  // With `cuda`, the GPU starts now, on a thread of its own.
  Backends(const ContextOptions& options, BackendSource source);

  // Call it as soon as a job is planned: the GPU then starts beside the mesh's preparation.
  // `bakes_left` counts this job too. Returns whether the job is for the GPU.
  bool choose_gpu(const Estimate& estimate, size_t bakes_left);

  // Calls use(backend). Under `auto`, if the GPU fails, this calls it again with the CPU, and keeps
  // later jobs off the GPU; the first job to fail gets a warning. Under `cuda`, only the first job
  // that a lost GPU fails gets the cause, and the others kGpuLost.
  void run(bool on_gpu, Warnings& warnings, const std::function<void(Backend&)>& use);

  // Starts the GPU if need be, whatever back end was asked for, and waits for it. Throws a machine
  // Error if it cannot be used.
  Backend& gpu();
  Card& card() { return dynamic_cast<Card&>(gpu()); }

 private:
  void start_gpu();
  // Returns whether it is the first.
  bool note_gpu_failure();

  ContextOptions options_;
  BackendSource source_;
  std::unique_ptr<Backend> own_host_;

  std::mutex mutex_;
  std::shared_future<std::unique_ptr<Backend>> gpu_;
  bool gpu_failed_ = false;
  double savings_seconds_ = 0;  // what a running GPU would have saved the jobs so far
  size_t jobs_seen_ = 0;
};

}  // namespace sdfbake
