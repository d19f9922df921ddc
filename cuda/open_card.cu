#include "cuda/open_card.cuh"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/support/parallel.hpp"
#include "cuda/gpu_device.cuh"

namespace sdfbake {
namespace {

// Taking memory from the driver costs more than filling it, so this much is kept for next time.
constexpr uint64_t kKeptBytes = uint64_t{2} << 30;

std::shared_ptr<CUmemPoolHandle_st> make_pool(int number) {
  int has_pools = 0;
  check(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, number),
        "describe itself");
  if (has_pools == 0 || exact_memory()) return nullptr;
  cudaMemPoolProps properties = {};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, number};
  cudaMemPool_t handle = nullptr;
  check(cudaMemPoolCreate(&handle, &properties), "reserve memory");
  std::shared_ptr<CUmemPoolHandle_st> pool(handle, Releaser<cudaMemPoolDestroy>());
  uint64_t kept = kKeptBytes;
  check(cudaMemPoolSetAttribute(handle, cudaMemPoolAttrReleaseThreshold, &kept), "reserve memory");
  return pool;
}

constexpr int32_t kOutsideBlock = -1, kSolidBlock = -2;

// Samples count from the first of the box's first block.
struct Expansion {
  Region region;
  const int32_t* entries;  // for each of the region's: a number in `blocks`, or one of the above
  const Block* blocks;
  const Brick* bricks;
  float inside_limit, outside_limit;
  float* dense;
};

// A block of threads takes a stack of bricks, and a thread one z of it, so that stores coalesce.
// With `bricks` it writes the stored ones, and without them all the others.
static_assert(kThreadsPerBlock == kBlockSide);
__global__ void __launch_bounds__(kThreadsPerBlock) expand_stacks(Expansion work) {
  constexpr int kStacks = kBlockBricks / 16;
  const Box<int32_t>& box = work.region.box;
  const Vec3i first = work.region.first_of(blockIdx.x / kStacks) +
                      brick_offset(static_cast<int>(blockIdx.x % kStacks) * 16) +
                      Vec3i{0, 0, static_cast<int>(threadIdx.x)};
  const Box<int32_t> part = Box<int32_t>{first, first + Vec3i{7, 7, 0}}.within(box);
  if (part.empty()) return;
  const int32_t entry = work.entries[blockIdx.x / kStacks];
  const Brick* brick = nullptr;
  bool is_inside = entry == kSolidBlock;
  if (entry >= 0) {
    const Block& block = work.blocks[entry];
    const int number = brick_number(first);
    is_inside = block.inside[number];
    if (block.stored[number] && work.bricks == nullptr) return;
    if (block.stored[number]) brick = work.bricks + block.first_brick + block.stored.rank(number);
  }
  if (brick == nullptr && work.bricks != nullptr) return;
  const Vec3<int64_t> dims = (box.high - box.low + 1).as<int64_t>();
  for (int x = part.low.x; x <= part.high.x; ++x) {
    for (int y = part.low.y; y <= part.high.y; ++y) {
      const int n = sample_number(Vec3i{x, y, first.z});
      float value = (brick != nullptr ? brick->inside[n] : is_inside) ? -work.inside_limit
                                                                      : work.outside_limit;
      if (brick != nullptr && brick->active[n]) value = brick->values[brick->active.rank(n)];
      work.dense[((x - box.low.x) * dims.y + (y - box.low.y)) * dims.z + (first.z - box.low.z)] =
          value;
    }
  }
}

// The field's bricks, pointing at a copy of their values on the card.
Buffer<Brick> with_values_uploaded(OpenCard& card, const SparseField& field,
                                   std::vector<std::shared_ptr<void>>& owners) {
  Buffer<size_t> starts(field.bricks.size() + 1);
  starts[0] = 0;
  for (size_t i = 0; i < field.bricks.size(); ++i)
    starts[i + 1] = starts[i] + field.bricks[i].active.count();
  Buffer<float> values(starts.back());
  parallel_for(field.bricks.size(), 1 << 10, [&](size_t i) {
    std::copy_n(field.bricks[i].values, starts[i + 1] - starts[i], values.data() + starts[i]);
  });
  auto* copy = const_cast<float*>(card.copy_of<float>(values, owners));
  Buffer<Brick> bricks = field.bricks;
  for (size_t i = 0; i < bricks.size(); ++i) bricks[i].values = copy + starts[i];
  return bricks;
}

}  // namespace

OpenCard::OpenCard(int number)
    : number_(number), stream_(make_stream()), pool_(make_pool(number)), transfers_(number) {}

void OpenCard::finish() const { check(cudaStreamSynchronize(cuda_stream()), "finish its work"); }

std::shared_ptr<void> OpenCard::allocate(size_t bytes) {
  const DeviceGuard guard(number_);
  void* memory = nullptr;
  bytes = std::max<size_t>(bytes, 1);
  check(pool_ ? cudaMallocFromPoolAsync(&memory, bytes, pool_.get(), cuda_stream())
              : cudaMalloc(&memory, bytes),
        "reserve memory");
  std::shared_ptr<void> owner(memory, [number = number_, pool = pool_](void* freed) {
    const DeviceGuard own(number, std::nothrow);
    cudaDeviceSynchronize();
    pool ? cudaFreeAsync(freed, cudaStreamPerThread) : cudaFree(freed);
    cudaStreamSynchronize(cudaStreamPerThread);
  });
  finish();
  return owner;
}

void OpenCard::download(std::span<const ByteCopy> copies) {
  finish();
  transfers_.download(copies);
}

void OpenCard::upload(std::span<const ByteCopy> copies) {
  finish();
  transfers_.upload(copies);
}

void OpenCard::download(void* host, const void* card, size_t bytes) {
  download(std::array{ByteCopy{host, card, bytes}});
}

void OpenCard::upload(void* card, const void* host, size_t bytes) {
  upload(std::array{ByteCopy{card, host, bytes}});
}

void OpenCard::expand(const SparseField& field, std::span<const float> card_values, float* dense) {
  if (field.grid.box.empty()) return;
  const DeviceGuard guard(number_);
  const Index3 base = cell_start(field.grid.box.low, kBlockSide);
  const Region region(
      IndexBox{field.grid.box.low - base, field.grid.box.high - base}.as<int32_t>());
  std::vector<int32_t> entries(region.entries(), kOutsideBlock);
  const auto enter = [&](Index3 first, int32_t entry) {
    if (!cell_at(first, kBlockSide).within(field.grid.box).empty())
      entries[region.entry_of((first - base).as<int32_t>())] = entry;
  };
  for (const Index3 first : field.solid_blocks) enter(first, kSolidBlock);
  for (size_t i = 0; i < field.blocks.size(); ++i)
    enter(field.blocks[i].first, static_cast<int32_t>(i));

  std::vector<std::shared_ptr<void>> owners;
  Buffer<Brick> rebased;
  if (card_values.empty()) rebased = with_values_uploaded(*this, field, owners);
  const std::span<const Brick> bricks = card_values.empty() ? rebased : field.bricks;
  void* card_bricks = owners.emplace_back(allocate(bricks.size_bytes())).get();
  Expansion work = {region,
                    copy_of<int32_t>(entries, owners),
                    copy_of<Block>(field.blocks, owners),
                    nullptr,
                    field.inside_limit,
                    field.outside_limit,
                    dense};
  const auto launch = [&] {
    expand_stacks<<<region.entries() * (kBlockBricks / 16), kThreadsPerBlock, 0, cuda_stream()>>>(
        work);
    check(cudaGetLastError(), "expand the field");
  };
  // The card fills in the background while the bricks are on their way.
  launch();
  transfers_.upload(std::array{ByteCopy{card_bricks, bricks.data(), bricks.size_bytes()}});
  work.bricks = static_cast<const Brick*>(card_bricks);
  launch();
  finish();
}

SparseField OpenCard::fetch(const SparseField& field, std::span<const float> card_values) {
  SparseField fetched = field;
  if (card_values.empty()) return fetched;
  const auto values = std::make_shared<Buffer<float>>(card_values.size());
  download(values->data(), card_values.data(), card_values.size_bytes());
  for (Brick& brick : fetched.bricks)
    brick.values = values->data() + (brick.values - card_values.data());
  fetched.storage = {values};
  return fetched;
}

}  // namespace sdfbake
