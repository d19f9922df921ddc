// Walks a VDB grid's tree: first its nodes' masks and tiles, depth first, and then past its leaves'
// values, which follow in the same order. Any thread can then decode any leaf.
#pragma once

#include <functional>

#include "io/field/sparse/vdb_values.hpp"

namespace sdfbake {

// A cube of `side` samples a side with one value.
template <class T>
struct VdbTile {
  Vec3i first;
  int side;
  T value;
  bool active;
};

struct VdbLeaf {
  Vec3i first;
  int active_count;
  uint64_t mask_digest;  // the file has its mask twice
  uint64_t offset;
};

template <class T>
struct VdbLeafHead : VdbNodeHead<T, kBrickSamples> {
  BrickMask active;
};

// T is float, or int32_t for a grid of those.
template <class T>
class VdbTree {
 public:
  using AddTile = std::function<void(const VdbTile<T>&)>;

  // `grid` has a tree of its own, and an element_of.
  VdbTree(const InputFile& file, const VdbGrid& grid);

  T background() const { return background_; }

  // Call it once. Passes on every tile that is active or not the background.
  void walk(const AddTile& add_tile);
  const Buffer<VdbLeaf>& leaves() const { return leaves_; }
  // Null if there is none at that place.
  const VdbLeaf* find_leaf(Vec3i first) const;

  // For one thread's run of leaves.
  BufferedCursor cursor() const;
  // These two, in turn, decode a leaf.
  VdbLeafHead<T> get_head(BufferedCursor& cursor, const VdbLeaf& leaf) const;
  void get_list(BufferedCursor& cursor, std::span<T> values) const {
    values_.get_list(cursor, values);
  }
  // Or this does, to all 512 values. Returns which are active.
  BrickMask get_leaf(BufferedCursor& cursor, const VdbLeaf& leaf, T* values) const;

 private:
  void walk_root(const AddTile& add_tile);
  template <int Entries>
  void walk_node(Vec3i first, const AddTile& add_tile);
  void walk_leaves();

  BufferedCursor cursor_;
  VdbGrid grid_;
  VdbValues<T> values_;
  T background_;
  Buffer<VdbLeaf> leaves_;
};

}  // namespace sdfbake
