// Signs a stack of bricks along z with one walk of each column's crossings.
#pragma once

#include <algorithm>

#include "core/cpu/bits.hpp"
#include "core/pipeline/bricks.hpp"

namespace sdfbake {

constexpr int kTall = kBlockSide / kBrickSide;  // the bricks in a stack

// Adds each crossing within a stack to the samples below it in its own brick,
// and gives each column's sum of those above the stack. Returns a bit for each brick added to.
SDFBAKE_SHARED uint32_t add_crossings(const Columns& columns, Vec3i first, int* __restrict counts,
                                      int* __restrict above) {
  uint32_t crossed = 0;
  for (int x = 0; x < kBrickSide; ++x) {
    const uint32_t* heads = columns.head_at(first.x + x, first.y);
    for (int y = 0; y < kBrickSide; ++y) {
      int sum = 0;
      for (uint32_t at = heads == nullptr ? 0 : heads[y]; at != 0;) {
        const ColumnLink link = columns.links[at];
        const int top = link.top() - first.z;
        at = link.next;
        sum += top >= kBlockSide ? link.direction() : 0;
        if (static_cast<unsigned>(top) >= kBlockSide) continue;
        crossed |= 1U << (top >> 3);
        int* row = counts + (top >> 3) * kBrickSamples + 64 * x + 8 * y;
#pragma omp simd
        for (int z = 0; z < kBrickSide; ++z) row[z] += z <= (top & 7) ? link.direction() : 0;
      }
      above[8 * x + y] = sum;
    }
  }
  return crossed;
}

SDFBAKE_SHARED void add_to_rows(const int* __restrict above, int* __restrict counts) {
  for (int column = 0; column < 64; ++column) {
#pragma omp simd
    for (int z = 0; z < kBrickSide; ++z) counts[8 * column + z] += above[column];
  }
}

// The least and the greatest of some counts tell whether any is inside twice over.
template <int Count>
SDFBAKE_SHARED bool any_twice(const int* counts, OutsideCounts outside) {
  int least = INT32_MAX, most = INT32_MIN;
  for (int n = 0; n < Count; ++n) {
    least = lesser(least, counts[n]);
    most = greater(most, counts[n]);
  }
  return outside.inside_twice(least) || outside.inside_twice(most);
}

// `counts` is null if no crossing is within the brick. Returns whether some sample is inside twice.
SDFBAKE_SHARED bool sign_brick(const int* above, const int* counts, OutsideCounts outside,
                               BrickMask& inside) {
  const auto is_inside = [outside](int count) SDFBAKE_INLINE {
    return (count < outside.low) | (count > outside.high);
  };
  if (counts == nullptr) {
    auto* rows = reinterpret_cast<uint8_t*>(inside.words);
    for (int column = 0; column < 64; ++column) rows[column] = is_inside(above[column]) ? 0xFF : 0;
    return any_twice<64>(above, outside);
  }
  for (int x = 0; x < kBrickSide; ++x)
    inside.words[x] =
        bits_where([&](int n) SDFBAKE_INLINE { return is_inside(counts[64 * x + n]); });
  return any_twice<kBrickSamples>(counts, outside);
}

// For the stacks in [begin, end). A brick that has not settled has its signs already.
SDFBAKE_SHARED void sign_stacks(const StackStage& stage, size_t begin, size_t end) {
  const Bricks& bricks = stage.bricks;
  if (bricks.row_starts[begin] == bricks.row_starts[end]) return;
  alignas(64) int counts[kTall * kBrickSamples] = {};
  alignas(64) int above[64];
  for (size_t row = begin; row < end; ++row) {
    const uint32_t chosen = bricks.chosen_rows[row];
    if (chosen == 0) continue;
    Vec3i first = bricks.firsts[bricks.row_starts[row]];
    first.z &= -kBlockSide;
    const uint32_t crossed = add_crossings(stage.columns, first, counts, above);
    uint32_t brick = bricks.row_starts[row + 1];
    for (int k = kTall - 1; k >= 0; --k) {
      int* own = (crossed >> k & 1) != 0 ? counts + k * kBrickSamples : nullptr;
      if (own != nullptr) add_to_rows(above, own);
      if ((chosen >> k & 1) != 0) {
        --brick;
        const OutsideCounts outside =
            bricks.outside != nullptr ? bricks.outside[brick] : stage.closed_outside;
        if (outside.settled() && sign_brick(above, own, outside, bricks.records[brick].inside))
          raise_flag(stage.overlap);
      }
      if (own == nullptr) continue;
      for (int column = 0; column < 64; ++column) above[column] = own[8 * column];
      std::fill_n(own, kBrickSamples, 0);
    }
  }
}

}  // namespace sdfbake
