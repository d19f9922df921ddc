// The stages of a bake are written once, for a Device: the CPU's threads or a GPU. A Device has
//
//   allocate<T>(n), zeroed<T>(n)    memory that lasts until the region is done
//   for_each(name, n, body)         body(i) for each i, in any order
//   for_each_in_teams(name, n, body)     the same, for a body that calls settle_cell: on a GPU,
//                                   a team of threads runs each call, and all write the same
//   for_each_share(name, shares, body)   body(share's number, item, the item's share)
//   scan(values, n)                 exclusive sums into values[0..n]; returns the total
//   kHasOwnSigns                    which of the next three it has
//   sign_groups(n, stage)           if true: does an OpenStage for n groups
//   sign_stacks(stage)              if true: does a StackStage
//   wind_packets(n, stage)          if false: stage.run<Lanes>(i) for each packet i
//   kBrickGrain, kColumnGrain       for core/geometry/sweep.hpp
//
// and throws RegionTooLarge when its memory or its 32-bit counts run out.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/geometry/brick.hpp"

// Starts a stage's body, which may run on the device.
#ifdef __CUDACC__
#define SDFBAKE_STAGE [=] __host__ __device__
#else
#define SDFBAKE_STAGE [=]
#endif

namespace sdfbake {

struct RegionTooLarge {};
constexpr uint32_t kMaxCount = 0xF0000000;

// Between the host and a device, in either direction.
struct ByteCopy {
  void* to;
  const void* from;
  size_t bytes;
};

// Items whose work is cut into shares. Item i has those from starts[i] up to starts[i + 1].
struct Shares {
  const uint32_t* starts;
  uint32_t items;
  uint32_t total;

  SDFBAKE_SHARED uint32_t item_of(uint32_t share) const {
    uint32_t low = 0;
    for (uint32_t high = items; high - low > 1;) {
      const uint32_t middle = low + (high - low) / 2;
      (starts[middle] <= share ? low : high) = middle;
    }
    return low;
  }
};

// All relaxed: a stage reads what another wrote only after that one has ended.
SDFBAKE_SHARED uint32_t fetch_add(uint32_t* at, uint32_t value) {
#ifdef __CUDA_ARCH__
  return atomicAdd(at, value);
#else
  return __atomic_fetch_add(at, value, __ATOMIC_RELAXED);
#endif
}

SDFBAKE_SHARED uint32_t exchange(uint32_t* at, uint32_t value) {
#ifdef __CUDA_ARCH__
  return atomicExch(at, value);
#else
  return __atomic_exchange_n(at, value, __ATOMIC_RELAXED);
#endif
}

SDFBAKE_SHARED void set_bits(uint64_t* at, uint64_t bits) {
#ifdef __CUDA_ARCH__
  atomicOr(reinterpret_cast<unsigned long long*>(at), bits);
#else
  __atomic_fetch_or(at, bits, __ATOMIC_RELAXED);
#endif
}

// Sets a flag that many threads may set. Looking first keeps them from fighting over its line.
SDFBAKE_SHARED void raise_flag(uint32_t* flag) {
#ifdef __CUDA_ARCH__
  if (*flag == 0) *flag = 1;
#else
  if (__atomic_load_n(flag, __ATOMIC_RELAXED) == 0) __atomic_store_n(flag, 1, __ATOMIC_RELAXED);
#endif
}

// A box of samples that is computed in one go, and a table with an entry for each block in it.
struct Region {
  Box<int32_t> box;
  Vec3i low, size;  // in blocks

  explicit Region(const Box<int32_t>& samples)
      : box(samples), low(block_of(samples.low)), size(block_of(samples.high) - low + 1) {}

  SDFBAKE_SHARED static Vec3i block_of(Vec3i sample) {
    return {sample.x >> 7, sample.y >> 7, sample.z >> 7};
  }
  SDFBAKE_SHARED uint32_t columns() const { return size.x * size.y; }
  SDFBAKE_SHARED uint32_t entries() const { return columns() * size.z; }
  SDFBAKE_SHARED uint32_t column_of(int x, int y) const {
    return ((x >> 7) - low.x) * size.y + ((y >> 7) - low.y);
  }
  SDFBAKE_SHARED uint32_t entry_of(Vec3i sample) const {
    return column_of(sample.x, sample.y) * size.z + ((sample.z >> 7) - low.z);
  }
  SDFBAKE_SHARED Vec3i first_of(uint32_t entry) const {
    const auto n = static_cast<int>(entry);
    return (low + Vec3i{n / size.z / size.y, n / size.z % size.y, n % size.z}) * kBlockSide;
  }
  // The part of a cell that is in the region.
  SDFBAKE_SHARED Box<int32_t> part_of(Vec3i first, int side) const {
    return cell_at(first, side).within(box);
  }
};

}  // namespace sdfbake
