#include "io/field/sparse/node_tree.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>

#include "core/support/parallel.hpp"

namespace sdfbake {
namespace {

constexpr int64_t kShiftStep = int64_t{1} << 30;

int block_number(Vec3i index) {
  return (index.x >> 7 & 31) << 10 | (index.y >> 7 & 31) << 5 | (index.z >> 7 & 31);
}

}  // namespace

NodeTree tree_of(const SparseField& field) {
  const Index3 shift = tree_shift(field.grid);
  struct Group {
    NodeTree::Upper upper;
    std::vector<NodeTree::Lower> lowers;
  };
  std::map<Vec3i, Group> groups;
  for (const Block& block : field.blocks) {
    const Vec3i first = (block.first - shift).as<int32_t>();
    Group& group = groups[cell_start(first, kUpperSide)];
    group.upper.children.set(block_number(first));
    group.lowers.push_back({first, &block, 0});
  }
  for (const Index3 solid : field.solid_blocks) {
    const Vec3i first = (solid - shift).as<int32_t>();
    groups[cell_start(first, kUpperSide)].upper.inside.set(block_number(first));
  }

  NodeTree tree;
  size_t leaf_count = 0;
  for (const auto& [first, group] : groups) {
    tree.uppers.push_back({first, group.upper.children, group.upper.inside, tree.lowers.size()});
    for (const NodeTree::Lower& lower : group.lowers) {
      tree.lowers.push_back({lower.first, lower.block, leaf_count});
      leaf_count += lower.block->stored.count();
    }
  }
  tree.leaves.resize(leaf_count);
  parallel_for(tree.lowers.size(), 4, [&](size_t i) {
    const NodeTree::Lower& lower = tree.lowers[i];
    NodeTree::Leaf* leaf = tree.leaves.data() + lower.first_leaf;
    const Brick* brick = field.bricks_of(*lower.block).data();
    lower.block->stored.for_each(
        [&](int number) { *leaf++ = {lower.first + brick_offset(number), brick++}; });
  });
  return tree;
}

Index3 tree_shift(const Grid& grid) {
  Index3 shift = {0, 0, 0};
  if (grid.box.empty()) return shift;
  for (int axis = 0; axis < 3; ++axis) {
    const int64_t low = grid.box.low[axis];
    const int64_t high = grid.box.high[axis];
    if (low < -kShiftStep || high > kShiftStep) {
      shift[axis] = ((low + high) / 2 + kShiftStep / 2) & -kShiftStep;
    }
  }
  return shift;
}

Box<int32_t> active_box(const NodeTree::Leaf& leaf) {
  // A word is a plane of one x, and its bytes are rows of one y.
  uint64_t plane = 0;
  uint8_t xs = 0;
  for (int x = 0; x < kBrickSide; ++x) {
    plane |= leaf.brick->active.words[x];
    xs |= (leaf.brick->active.words[x] != 0 ? 1 : 0) << x;
  }
  if (plane == 0) return Box<int32_t>::none();
  uint8_t zs = 0;
  for (int y = 0; y < kBrickSide; ++y) zs |= plane >> (8 * y);
  const Vec3i before = {std::countr_zero(xs), std::countr_zero(plane) / 8, std::countr_zero(zs)};
  const Vec3i after = {std::countl_zero(xs), std::countl_zero(plane) / 8, std::countl_zero(zs)};
  return {leaf.first + before, leaf.first + (kBrickSide - 1) - after};
}

void check_tree(const Grid& grid, const std::string& grid_name, Warnings& warnings) {
  constexpr size_t kLongestName = 255;
  const auto is_control = [](unsigned char c) { return c < ' '; };
  if (grid_name.empty() || grid_name.size() > kLongestName ||
      std::any_of(grid_name.begin(), grid_name.end(), is_control)) {
    throw Error(
        Fault::kUsage, {},
        fmt::format("a grid's name has 1 to {} bytes, and no control character", kLongestName),
        "choose another --name");
  }
  if (grid.box.empty()) return;

  const Index3 shift = tree_shift(grid);
  if (!IndexBox{shift, shift}.grown(2 * kShiftStep - kUpperSide).holds(grid.box)) {
    throw Error(Fault::kInput, {}, "the box is too long for the 32-bit indices of a VDB tree",
                "use a larger --voxel-size or a smaller box");
  }
  if (shift != Index3{0, 0, 0}) {
    warnings.add("shifted",
                 fmt::format("the mesh is more than 2^30 voxels from the origin, so the grid's "
                             "indices are shifted by ({}, {}, {}) voxels in its transform; look "
                             "samples up by position, not by index",
                             shift.x, shift.y, shift.z));
  }
}

}  // namespace sdfbake
