#include "cuda/launcher.cuh"

#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "core/pipeline/device.hpp"
#include "core/support/scope.hpp"

namespace sdfbake {
namespace {

// About eight times what a multiprocessor runs at once.
constexpr uint32_t kSafeBlocksEach = 64;

uint32_t count_multiprocessors() {
  int number = 0;
  int count = 0;
  check(cudaGetDevice(&number), "describe itself");
  check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, number), "describe itself");
  return static_cast<uint32_t>(count);
}

bool is_tracing() {
  static const bool tracing = std::getenv("SDFBAKE_GPU_TRACE") != nullptr;
  return tracing;
}

}  // namespace

Launcher::Launcher(cudaStream_t stream)
    : stream_(stream), safe_blocks_(kSafeBlocksEach * count_multiprocessors()) {}

void Launcher::in_slices(const char* name, size_t threads,
                         FunctionRef<void(const LaunchSlice&, uint32_t)> start) {
  using Clock = std::chrono::steady_clock;
  if (threads == 0) return;
  const size_t blocks = (threads + kThreadsPerBlock - 1) / kThreadsPerBlock;
  if (blocks > INT32_MAX / 2) throw RegionTooLarge();
  for (LaunchSlices slices(static_cast<uint32_t>(blocks), safe_blocks_);;) {
    const Clock::time_point begun = Clock::now();
    start(slices.slice(), slices.blocks());
    check(cudaGetLastError(), name);
    if (slices.is_last() && !is_tracing()) return;
    check(cudaStreamSynchronize(stream_), name);
    const std::chrono::duration<double> time = Clock::now() - begun;
    if (is_tracing()) std::fprintf(stderr, "gpu: %8.1f us  %s\n", 1e6 * time.count(), name);
    if (slices.is_last()) return;
    check_cancelled();
    slices.advance(time.count());
  }
}

}  // namespace sdfbake
