// Launches kernels, a slice at a time; see launch_slices.hpp.
#pragma once

#include "core/support/function_ref.hpp"
#include "cuda/check.cuh"
#include "cuda/launch_slices.hpp"

namespace sdfbake {

constexpr int kThreadsPerBlock = 128;

// In the whole grid. A kernel has to leave alone the numbers past its count.
__device__ inline size_t thread_number(const LaunchSlice& slice) {
  return size_t{slice.grid_block(blockIdx.x)} * kThreadsPerBlock + threadIdx.x;
}

// For one thread at a time, on the current GPU.
class Launcher {
 public:
  explicit Launcher(cudaStream_t stream);

  // `name` completes "the GPU failed to ...". The last slice is not waited for.
  template <class... Parameters, class... Arguments>
  void launch(const char* name, void (*kernel)(LaunchSlice, Parameters...), size_t threads,
              const Arguments&... arguments) {
    in_slices(name, threads, [&](const LaunchSlice& slice, uint32_t blocks) {
      kernel<<<blocks, kThreadsPerBlock, 0, stream_>>>(slice, arguments...);
    });
  }

 private:
  void in_slices(const char* name, size_t threads,
                 FunctionRef<void(const LaunchSlice&, uint32_t)> start);

  cudaStream_t stream_;
  uint32_t safe_blocks_;
};

}  // namespace sdfbake
