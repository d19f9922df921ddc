#include "core/support/buffer.hpp"

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <span>

#include "core/os/memory.hpp"
#include "core/support/spare_pages.hpp"

namespace sdfbake {
namespace {

TEST(PagePool, ArraysAreAlignedAndApart) {
  PagePool pool;
  std::vector<std::span<char>> arrays;
  for (const size_t bytes : {1, 700'000, 65, 3'000'000, 1'500'000, 100, 2 << 20, 900'000}) {
    arrays.emplace_back(static_cast<char*>(pool.allocate(bytes)), bytes);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(arrays.back().data()) % 64, 0U);
    std::ranges::fill(arrays.back(), static_cast<char>(arrays.size()));
  }
  for (size_t i = 0; i < arrays.size(); ++i)
    EXPECT_EQ(std::ranges::count(arrays[i], static_cast<char>(i + 1)), std::ssize(arrays[i]));
}

TEST(SparePages, ComeBackOnlyForANearSizeAndTheOldestGoFirst) {
  constexpr size_t kBytes = 7 * kHugePageBytes;
  char* given[3];
  for (char*& pages : given) pages = static_cast<char*>(map_huge_pages(kBytes));
  for (char* pages : given) give_spare_pages({pages, kBytes});
  EXPECT_TRUE(take_spare_pages(kBytes + 1).empty());
  EXPECT_TRUE(take_spare_pages(kBytes / 2).empty());
  for (const int i : {2, 1}) {
    const std::span<char> taken = take_spare_pages(kBytes - kHugePageBytes);
    ASSERT_EQ(taken.data(), given[i]);
    unmap_huge_pages(taken.data(), taken.size());
  }
  EXPECT_TRUE(take_spare_pages(kBytes).empty());
}

TEST(SparePages, ThoseAddedAreInMemoryAlready) {
  while (!take_spare_pages(kHugePageBytes).empty()) continue;
  add_spare_pages(2);
  for (int i = 0; i < 2; ++i) {
    const std::span<char> taken = take_spare_pages(kHugePageBytes);
    ASSERT_EQ(taken.size(), kHugePageBytes);
    unsigned char state = 0;
    ASSERT_EQ(mincore(taken.data(), 1, &state), 0);
    EXPECT_EQ(state & 1, 1);
    unmap_huge_pages(taken.data(), taken.size());
  }
  EXPECT_TRUE(take_spare_pages(kHugePageBytes).empty());
}

}  // namespace
}  // namespace sdfbake
