// The CPU's threads as a Device; see core/pipeline/device.hpp.
#pragma once

#include <atomic>
#include <cstring>
#include <functional>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/cpu/kernels.hpp"
#include "core/pipeline/regions.hpp"
#include "core/support/parallel.hpp"

namespace sdfbake {

class HostDevice {
 public:
  static constexpr int kBrickGrain = 64;
  static constexpr int kColumnGrain = 4096;
  static constexpr bool kHasOwnSigns = true;

  // `on_signed` is told what share of an open mesh's signs is done.
  HostDevice(const CpuKernels& kernels, std::function<void(double)> on_signed)
      : kernels_(kernels), on_signed_(std::move(on_signed)) {}

  template <class T>
  T* allocate(size_t count) {
    if constexpr (std::is_same_v<T, Brick>) {
      records_.resize(count);
      return records_.data();
    } else {
      return static_cast<T*>(pool_.allocate(count * sizeof(T)));
    }
  }

  // The bricks' records outlast the device, so they are not in its pool.
  Buffer<Brick> take_records() { return std::move(records_); }

  template <class T>
  T* zeroed(size_t count) {
    T* array = allocate<T>(count);
    parallel_ranges(count, (size_t{2} << 20) / sizeof(T), [&](size_t begin, size_t end) {
      std::memset(array + begin, 0, (end - begin) * sizeof(T));
    });
    return array;
  }

  template <class Body>
  void for_each(const char* /*name*/, size_t count, const Body& body) {
    parallel_for(count, 256, body);
  }

  template <class Body>
  void for_each_in_teams(const char* /*name*/, size_t count, const Body& body) {
    parallel_for(count, count > 1024 ? 64 : 8, body);
  }

  template <class Body>
  void for_each_share(const char* /*name*/, const Shares& shares, const Body& body) {
    parallel_ranges(shares.total, 64, [&](size_t begin, size_t end) {
      uint32_t item = shares.item_of(static_cast<uint32_t>(begin));
      for (auto n = static_cast<uint32_t>(begin); n < end; ++n) {
        while (shares.starts[item + 1] <= n) ++item;
        body(n, item, n - shares.starts[item]);
      }
    });
  }

  static uint32_t scan(uint32_t* values, size_t count) {
    const uint64_t total = exclusive_scan(values, count);
    if (total > kMaxCount) throw RegionTooLarge();
    return values[count] = static_cast<uint32_t>(total);
  }

  void sign_groups(size_t count, const OpenStage& stage) {
    const Shares unsettled = {stage.slots, static_cast<uint32_t>(count), stage.slots[count]};
    if (unsettled.total == 0) return;
    // One group may take as long as hundreds of others. So the threads go round a few times, and
    // help with what is left.
    constexpr size_t kRounds = 4;
    std::vector<std::atomic<int>> taken(unsettled.total);
    std::atomic<size_t> turns = 0, done = 0;
    parallel_for(kRounds * taken.size(), 1, [&](size_t /*any*/) {
      const size_t turn = turns++;
      const auto slot = static_cast<uint32_t>(turn % taken.size());
      kernels_.sign_group(stage, unsettled.item_of(slot), taken[slot]);
      if (turn < taken.size())
        on_signed_(static_cast<double>(++done) / static_cast<double>(taken.size()));
    });
  }

  void sign_stacks(const StackStage& stage) {
    parallel_ranges(stage.bricks.rows, 64,
                    [&](size_t begin, size_t end) { kernels_.sign_stacks(stage, begin, end); });
  }

 private:
  const CpuKernels& kernels_;
  std::function<void(double)> on_signed_;
  PagePool pool_;
  Buffer<Brick> records_;
};

}  // namespace sdfbake
