// For walks that look a block up once and then visit many of its bricks.
#pragma once

#include <algorithm>

#include "core/field/field.hpp"

namespace sdfbake {

// What a field holds at one block's place.
struct BlockView {
  const Block* block;  // null where every sample is inactive and on one side
  bool inside;         // that side

  // `index` is any sample in the block.
  BrickView brick_at(const SparseField& field, Index3 index) const {
    if (block == nullptr) return {nullptr, inside};
    const int number = brick_number(index);
    if (!block->stored[number]) return {nullptr, block->inside[number]};
    return {&field.bricks[block->first_brick + block->stored.rank(number)], false};
  }
};

inline BlockView block_at(const SparseField& field, Index3 index) {
  const Index3 first = cell_start(index, kBlockSide);
  const auto block = std::partition_point(field.blocks.begin(), field.blocks.end(),
                                          [&](const Block& other) { return other.first < first; });
  if (block != field.blocks.end() && block->first == first) return {&*block, false};
  return {nullptr, std::binary_search(field.solid_blocks.begin(), field.solid_blocks.end(), first)};
}

}  // namespace sdfbake
