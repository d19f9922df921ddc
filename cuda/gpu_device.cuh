// A GPU as a Device; see core/pipeline/device.hpp.
#pragma once

#include <chrono>
#include <vector>

#include "core/geometry/bvh.hpp"
#include "core/geometry/packet.hpp"
#include "core/pipeline/device.hpp"
#include "cuda/launcher.cuh"

namespace sdfbake {

constexpr int kWarp = 32;
constexpr unsigned kWholeWarp = 0xFFFFFFFF;

// As HostLanes, for the threads of a warp.
struct WarpLanes {
  static constexpr int kEach = kPacketSamples / kWarp;
  __device__ static int lane(int i) { return i * kWarp + static_cast<int>(threadIdx.x % kWarp); }
  __device__ static bool any(bool condition) {
    return __any_sync(kWholeWarp, condition ? 1 : 0) != 0;
  }
  // To about a thousandth. All threads get the same bits.
  __device__ static float sum(float value) {
#if __CUDA_ARCH__ >= 800
    const int fixed = __float2int_rn(fminf(fmaxf(value, -5e3F), 5e3F) * 8192);
    return static_cast<float>(__reduce_add_sync(kWholeWarp, fixed)) * (1.0F / 8192);
#else
    for (int apart = 1; apart < kWarp; apart *= 2)
      value += __shfl_xor_sync(kWholeWarp, value, apart);
    return value;
#endif
  }
  __device__ static float most(float value) {
#if __CUDA_ARCH__ >= 800
    // With a negative float's other bits flipped, floats order like integers.
    const auto flipped = [](int bits) { return bits ^ ((bits >> 31) & INT32_MAX); };
    return __int_as_float(flipped(__reduce_max_sync(kWholeWarp, flipped(__float_as_int(value)))));
#else
    for (int apart = 1; apart < kWarp; apart *= 2)
      value = fmaxf(value, __shfl_xor_sync(kWholeWarp, value, apart));
    return value;
#endif
  }
};

template <class Body>
__global__ void __launch_bounds__(kThreadsPerBlock)
    run_each(LaunchSlice slice, size_t count, Body body) {
  if (const size_t i = thread_number(slice); i < count) body(i);
}

template <class Body>
__global__ void __launch_bounds__(kThreadsPerBlock)
    run_teams(LaunchSlice slice, size_t count, Body body) {
  if (const size_t i = thread_number(slice) / kLeafItems; i < count) body(i);
}

template <class Body>
__global__ void __launch_bounds__(kThreadsPerBlock)
    run_shares(LaunchSlice slice, Shares shares, Body body) {
  if (thread_number(slice) >= shares.total) return;
  const auto n = static_cast<uint32_t>(thread_number(slice));
  const uint32_t item = shares.item_of(n);
  body(n, item, n - shares.starts[item]);
}

template <class Stage>
__global__ void __launch_bounds__(kThreadsPerBlock)
    run_packets(LaunchSlice slice, size_t count, Stage stage) {
  if (const size_t i = thread_number(slice) / kWarp; i < count) stage.template run<WarpLanes>(i);
}

// With SDFBAKE_GPU_EXACT_MEMORY set, each array is an allocation of its own, so that
// compute-sanitizer can see where it ends and whether this job has written it.
bool exact_memory();

// Memory comes from large reserves that are kept from job to job, and is handed back all at once.
class GpuDevice {
 public:
  static constexpr int kBrickGrain = 4;
  static constexpr int kColumnGrain = 8;
  static constexpr bool kHasOwnSigns = false;

  explicit GpuDevice(uint64_t max_bytes);

  cudaStream_t stream() const { return stream_.get(); }
  uint64_t max_bytes() const { return max_bytes_; }

  // Frees everything, and makes sure of one reserve of about this size.
  void start_job(uint64_t expected_bytes);
  // What is allocated so far outlasts end_region.
  void keep_allocations();
  void end_region();

  // The clock counts the time between the two calls, less that spent reserving memory.
  void start_clock();
  double stop_clock_ms();

  template <class T>
  T* allocate(size_t count) {
    return static_cast<T*>(allocate_bytes(count * sizeof(T)));
  }
  template <class T>
  T* zeroed(size_t count) {
    return filled<T>(count, 0);
  }
  template <class T>
  T* filled(size_t count, int byte) {
    T* array = allocate<T>(count);
    if (count > 0) check(cudaMemsetAsync(array, byte, count * sizeof(T), stream()), "clear memory");
    return array;
  }

  Launcher& launcher() { return launcher_; }

  template <class Body>
  void for_each(const char* name, size_t count, const Body& body) {
    launcher_.launch(name, run_each<Body>, count, count, body);
  }
  template <class Body>
  void for_each_in_teams(const char* name, size_t count, const Body& body) {
    launcher_.launch(name, run_teams<Body>, count * kLeafItems, count, body);
  }
  template <class Body>
  void for_each_share(const char* name, const Shares& shares, const Body& body) {
    launcher_.launch(name, run_shares<Body>, shares.total, shares, body);
  }
  template <class Stage>
  void wind_packets(size_t count, const Stage& stage) {
    launcher_.launch("wind packets", run_packets<Stage>, count * kWarp, count, stage);
  }

  uint32_t scan(uint32_t* values, size_t count);

 private:
  using Clock = std::chrono::steady_clock;
  struct Reserve {
    DeviceMemory memory;
    size_t size, used, kept;
  };

  void* allocate_bytes(size_t bytes);
  bool add_reserve(size_t bytes);
  uint64_t reserved_bytes() const;
  void synchronize();

  uint64_t max_bytes_;
  Stream stream_;
  Launcher launcher_;
  PinnedMemory scan_total_;
  std::vector<Reserve> reserves_;
  Clock::time_point clock_start_;
};

}  // namespace sdfbake
