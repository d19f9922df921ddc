#include "cuda/gpu_device.cuh"

#include <algorithm>
#include <cstdlib>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

namespace sdfbake {
namespace {

// The scan is two short launches on CUB's block primitives. Unlike CUB's device scan, it gives the
// total in 64 bits, straight into host memory: the stages wait for that total many times a job.
constexpr int kScanItems = 4;
constexpr size_t kScanTile = size_t{kThreadsPerBlock} * kScanItems;
constexpr size_t kMostScanBlocks = 2048;

using BlockSum = cub::BlockReduce<uint64_t, kThreadsPerBlock>;
using BlockScan = cub::BlockScan<uint64_t, kThreadsPerBlock>;

__global__ void sum_spans(const uint32_t* values, size_t count, size_t span, uint64_t* sums) {
  __shared__ BlockSum::TempStorage storage;
  const size_t end = lesser(count, (blockIdx.x + 1) * span);
  uint64_t sum = 0;
  for (size_t i = blockIdx.x * span + threadIdx.x; i < end; i += kThreadsPerBlock) sum += values[i];
  sum = BlockSum(storage).Sum(sum);
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

__global__ void scan_spans(uint32_t* values, size_t count, size_t span, const uint64_t* sums,
                           uint64_t* total) {
  __shared__ BlockScan::TempStorage storage;
  uint64_t earlier = 0;
  for (unsigned i = threadIdx.x; i < blockIdx.x; i += kThreadsPerBlock) earlier += sums[i];
  uint64_t carry = 0;
  BlockScan(storage).ExclusiveSum(earlier, earlier, carry);

  const size_t end = lesser(count, (blockIdx.x + 1) * span);
  for (size_t tile = blockIdx.x * span; tile < end; tile += kScanTile) {
    const size_t first = tile + size_t{threadIdx.x} * kScanItems;
    uint64_t items[kScanItems];
    for (int k = 0; k < kScanItems; ++k) items[k] = first + k < end ? values[first + k] : 0;
    uint64_t tile_sum = 0;
    __syncthreads();
    BlockScan(storage).ExclusiveSum(items, items, tile_sum);
    for (int k = 0; k < kScanItems; ++k) {
      if (first + k < end) values[first + k] = static_cast<uint32_t>(carry + items[k]);
    }
    carry += tile_sum;
  }
  if (blockIdx.x + 1 == gridDim.x && threadIdx.x == 0) {
    values[count] = static_cast<uint32_t>(carry);
    *total = carry;
  }
}

constexpr size_t kAlignment = 256;
constexpr size_t kLeastReserve = size_t{64} << 20;

}  // namespace

bool exact_memory() {
  static const bool exact = std::getenv("SDFBAKE_GPU_EXACT_MEMORY") != nullptr;
  return exact;
}

GpuDevice::GpuDevice(uint64_t max_bytes)
    : max_bytes_(max_bytes),
      stream_(make_stream()),
      launcher_(stream()),
      scan_total_(make_pinned(sizeof(uint64_t))) {
  size_t free_bytes = 0;
  size_t total_bytes = 0;
  check(cudaMemGetInfo(&free_bytes, &total_bytes), "report its memory");
  max_bytes_ = std::min<uint64_t>(max_bytes_, free_bytes - free_bytes / 16);
  // A first launch finds out whether this build has code for the card, and wakes the stream.
  start_job(0);
  scan(zeroed<uint32_t>(2), 1);
}

uint64_t GpuDevice::reserved_bytes() const {
  uint64_t bytes = 0;
  for (const Reserve& reserve : reserves_) bytes += reserve.size;
  return bytes;
}

bool GpuDevice::add_reserve(size_t bytes) {
  if (reserved_bytes() + bytes > max_bytes_) return false;
  synchronize();
  const Clock::time_point start = Clock::now();
  void* memory = nullptr;
  const cudaError_t status = cudaMalloc(&memory, bytes);
  clock_start_ += Clock::now() - start;
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return false;
  }
  check(status, "reserve memory");
  reserves_.push_back({DeviceMemory(static_cast<char*>(memory)), bytes, 0, 0});
  return true;
}

void GpuDevice::start_job(uint64_t expected_bytes) {
  synchronize();  // a job that was stopped may have left launches behind
  // If the last job outgrew its reserve, so would the next one like it.
  const uint64_t wanted =
      std::min(max_bytes_, std::max<uint64_t>({expected_bytes, kLeastReserve, reserved_bytes()}));
  if (reserves_.size() == 1 && reserves_[0].size >= wanted && !exact_memory()) {
    reserves_[0].used = reserves_[0].kept = 0;
    return;
  }
  reserves_.clear();
  if (!exact_memory()) add_reserve(wanted);
}

void GpuDevice::keep_allocations() {
  for (Reserve& reserve : reserves_) reserve.kept = reserve.used;
}

void GpuDevice::end_region() {
  for (Reserve& reserve : reserves_) reserve.used = reserve.kept;
  // The later reserves were cut to this region's arrays, and might not suit the next one's.
  while (reserves_.size() > 1 && reserves_.back().kept == 0) reserves_.pop_back();
}

void* GpuDevice::allocate_bytes(size_t bytes) {
  if (bytes == 0) return nullptr;
  if (!exact_memory()) bytes = (bytes + kAlignment - 1) & ~(kAlignment - 1);
  auto reserve = std::find_if(reserves_.begin(), reserves_.end(),
                              [&](const Reserve& each) { return each.size - each.used >= bytes; });
  if (reserve == reserves_.end()) {
    const bool roomy = bytes < kLeastReserve && !exact_memory() && add_reserve(kLeastReserve);
    if (!roomy && !add_reserve(bytes)) throw RegionTooLarge();
    reserve = reserves_.end() - 1;
  }
  reserve->used += bytes;
  return reserve->memory.get() + (reserve->used - bytes);
}

uint32_t GpuDevice::scan(uint32_t* values, size_t count) {
  const size_t tiles = std::max<size_t>(1, (count + kScanTile - 1) / kScanTile);
  const size_t span_tiles = tiles <= 4 ? tiles : (tiles + kMostScanBlocks - 1) / kMostScanBlocks;
  const size_t blocks = (tiles + span_tiles - 1) / span_tiles;
  const size_t span = span_tiles * kScanTile;
  auto* sums = allocate<uint64_t>(blocks - 1);
  auto* total = reinterpret_cast<uint64_t*>(scan_total_.get());
  // These only stream through memory, and so are short without slices.
  const auto grid = static_cast<unsigned>(blocks);
  if (grid > 1) sum_spans<<<grid - 1, kThreadsPerBlock, 0, stream()>>>(values, count, span, sums);
  scan_spans<<<grid, kThreadsPerBlock, 0, stream()>>>(values, count, span, sums, total);
  check(cudaGetLastError(), "scan");
  synchronize();
  if (*total > kMaxCount) throw RegionTooLarge();
  return static_cast<uint32_t>(*total);
}

void GpuDevice::synchronize() { check(cudaStreamSynchronize(stream()), "finish its work"); }

void GpuDevice::start_clock() {
  synchronize();
  clock_start_ = Clock::now();
}

double GpuDevice::stop_clock_ms() {
  synchronize();
  return std::chrono::duration<double, std::milli>(Clock::now() - clock_start_).count();
}

}  // namespace sdfbake
