// Crossing counts for an open mesh's bricks, which are signed one at a time.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/cpu/signs/stack_signs.hpp"

namespace sdfbake {

// The crossing count of a box of samples, if no crossing is among them and all have the same.
SDFBAKE_SHARED std::optional<int> even_count(const Columns& columns, const Box<int32_t>& cell) {
  const int count = columns.count(cell.low);
  for (int x = cell.low.x; x <= cell.high.x; ++x) {
    const uint32_t* heads = columns.head_at(x, cell.low.y);
    if (heads == nullptr) return 0;
    for (int y = 0; y <= cell.high.y - cell.low.y; ++y) {
      int above = 0;
      for (uint32_t at = heads[y]; at != 0; at = columns.links[at].next) {
        const ColumnLink link = columns.links[at];
        if (link.top() >= cell.low.z && link.top() < cell.high.z) return std::nullopt;
        above += link.top() >= cell.high.z ? link.direction() : 0;
      }
      if (above != count) return std::nullopt;
    }
  }
  return count;
}

// The bricks of a group that are above each other share a walk of their columns.
class BrickCounts {
 public:
  SDFBAKE_SHARED explicit BrickCounts(const Columns& columns) : columns_(columns) {}

  // Adds the count of each sample of one brick.
  SDFBAKE_SHARED void add(Vec3i first, int* __restrict counts) {
    if (columns_.slots == nullptr) return;
    // An eighth of a group has bricks of four stacks.
    Stack& stack = stacks_[(first.x >> 2 & 2) | (first.y >> 3 & 1)];
    if (const Vec3i bottom = {first.x, first.y, first.z & -kGroupSide}; stack.bottom != bottom)
      gather(bottom, stack);
    add_to_rows(stack.above, counts);
    for (const Found crossing : std::span(stack.within).first(stack.count)) {
      int* row = counts + size_t{8} * crossing.column;
      const int top = crossing.link.top() - first.z, direction = crossing.link.direction();
#pragma omp simd simdlen(8)
      for (int z = 0; z < kBrickSide; ++z) row[z] += z <= top ? direction : 0;
    }
  }

 private:
  struct Found {
    ColumnLink link;
    uint32_t column;
  };
  struct Walk {
    uint32_t at, column;
  };
  struct Stack {
    std::optional<Vec3i> bottom;
    int above[64] = {};  // for each column
    std::vector<Found> within;
    size_t count = 0;
  };

  SDFBAKE_SHARED void gather(Vec3i bottom, Stack& stack) const {
    stack.bottom = bottom;
    // The lists take turns, so that no link waits for another. Each step is written down, and
    // counted if it is wanted: a branch would be a guess.
    Walk walks[64];
    size_t walking = 0, count = 0;
    for (int x = 0; x < kBrickSide; ++x) {
      const uint32_t* heads = columns_.head_at(bottom.x + x, bottom.y);
      for (int y = 0; heads != nullptr && y < kBrickSide; ++y) {
        walks[walking] = {heads[y], static_cast<uint32_t>(8 * x + y)};
        walking += heads[y] != 0 ? 1 : 0;
      }
    }
    std::fill_n(stack.above, 64, 0);
    const ColumnLink* links = columns_.links;
    while (walking > 0) {
      if (stack.within.size() < count + walking) stack.within.resize(2 * (count + walking));
      Found* within = stack.within.data();
      for (const auto [at, column] : std::span(walks, std::exchange(walking, 0))) {
        const ColumnLink link = links[at];
        const int top = link.top() - bottom.z;
        __builtin_prefetch(links + link.next);
        stack.above[column] += link.direction() & -static_cast<int>(top >= kGroupSide);
        within[count] = {link, column};
        count += static_cast<unsigned>(top) < kGroupSide ? 1 : 0;
        walks[walking] = {link.next, column};
        walking += link.next != 0 ? 1 : 0;
      }
    }
    stack.count = count;
  }

  const Columns& columns_;
  Stack stacks_[4];
};

}  // namespace sdfbake
