// The slices, on a pretended card whose time is the sum of its blocks' costs.
#include "cuda/launch_slices.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace sdfbake {
namespace {

constexpr uint32_t kSafeBlocks = 640;  // of a small card

struct Outcome {
  bool each_block_once;
  int launches = 0;
  double longest_seconds = 0;
};

template <class Cost>
Outcome launch_all(uint32_t blocks, uint32_t safe_blocks, Cost seconds_of) {
  std::vector<int> runs(blocks);
  Outcome outcome = {};
  for (LaunchSlices slices(blocks, safe_blocks);;) {
    double seconds = 0;
    for (uint32_t own = 0; own < slices.blocks(); ++own) {
      const uint32_t block = slices.slice().grid_block(own);
      if (block >= blocks) continue;
      ++runs[block];
      seconds += seconds_of(block);
    }
    ++outcome.launches;
    outcome.longest_seconds = std::max(outcome.longest_seconds, seconds);
    if (slices.is_last()) break;
    slices.advance(seconds);
  }
  outcome.each_block_once = std::ranges::count(runs, 1) == blocks;
  return outcome;
}

TEST(LaunchSlices, RunEachBlockOnce) {
  for (const uint32_t blocks : {1, 31, 32, 33, 127, 640, 641, 762, 100'003}) {
    for (const uint32_t safe : {32U, kSafeBlocks}) {
      for (const double cost : {0.0, 1e-5, 1.0}) {
        EXPECT_TRUE(launch_all(blocks, safe, [&](uint32_t) { return cost; }).each_block_once)
            << blocks << " blocks of " << cost << " s, " << safe << " at first";
      }
    }
  }
}

TEST(LaunchSlices, QuickKernelsTakeFewLaunches) {
  const auto quick = [](uint32_t) { return 1e-8; };
  EXPECT_EQ(launch_all(kSafeBlocks, kSafeBlocks, quick).launches, 1);
  EXPECT_LE(launch_all(1'000'000, kSafeBlocks, quick).launches, 3);
}

TEST(LaunchSlices, StayFarBelowAWatchdogWhereverTheWorkLies) {
  constexpr uint32_t kBlocks = 400'000;
  // Each would take 20 s in one launch.
  const auto even = [](uint32_t) { return 5e-5; };
  const auto at_the_end = [](uint32_t block) { return block >= kBlocks * 0.95 ? 1e-3 : 0; };
  const auto periodic = [](uint32_t block) { return block % 4096 >= 3072 ? 2e-4 : 0; };
  for (const Outcome outcome :
       {launch_all(kBlocks, kSafeBlocks, even), launch_all(kBlocks, kSafeBlocks, at_the_end),
        launch_all(kBlocks, kSafeBlocks, periodic)}) {
    EXPECT_LT(outcome.longest_seconds, 0.4);
    EXPECT_LT(outcome.launches, 300);
  }
}

}  // namespace
}  // namespace sdfbake
