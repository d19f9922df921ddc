// A field as the tree of VDB and NanoVDB files. Bricks are its leaves and blocks its lower nodes;
// this adds the upper nodes, and indices that fit 32 bits.
#pragma once

#include <vector>

#include "core/field/field.hpp"
#include "core/support/error.hpp"

namespace sdfbake {

constexpr int kUpperSide = 4096;
constexpr int kUpperBlocks = 32768;
using UpperMask = Mask<kUpperBlocks>;

// The offset of a block's first sample from its upper node's.
constexpr Vec3i block_offset(int number) {
  return Vec3i{number >> 10, number >> 5 & 31, number & 31} * kBlockSide;
}

struct NodeTree {
  struct Upper {
    Vec3i first;
    UpperMask children;
    UpperMask inside;
    size_t first_lower;
  };
  struct Lower {
    Vec3i first;
    const Block* block;
    size_t first_leaf;
  };
  struct Leaf {
    Vec3i first;
    const Brick* brick;
  };

  // Each in the order of a depth-first walk.
  std::vector<Upper> uppers;
  std::vector<Lower> lowers;
  Buffer<Leaf> leaves;
};
NodeTree tree_of(const SparseField& field);

// The field's index of the file's sample (0, 0, 0): a multiple of 2^30 on each axis.
Index3 tree_shift(const Grid& grid);

// The box around a leaf's active samples.
Box<int32_t> active_box(const NodeTree::Leaf& leaf);

// Refuses a box or a name that no tree holds, and warns of a shift.
void check_tree(const Grid& grid, const std::string& grid_name, Warnings& warnings);

}  // namespace sdfbake
