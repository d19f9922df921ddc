#include "io/field/sparse/vdb_tree.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "core/support/scope.hpp"
#include "io/field/sparse/node_tree.hpp"

namespace sdfbake {
namespace {

constexpr uint64_t kWindowBytes = uint64_t{64} << 10;

uint64_t digest_of(const BrickMask& mask) { return XXH3_64bits(&mask, sizeof mask); }

// Leaves are sorted by this.
auto place_in_walk(Vec3i first) {
  return std::tuple(cell_start(first, kUpperSide), cell_start(first, kBlockSide), first);
}

// The entries of a node that are neither children nor, for certain, the inactive background.
template <class T, int Entries>
Mask<Entries> tiles_of(const Mask<Entries>& children, const Mask<Entries>& active,
                       const VdbNodeHead<T, Entries>& head, T background) {
  const auto all_unless_background = [&](T value) {
    return head.listed == Entries || value != background ? ~uint64_t{0} : 0;
  };
  const uint64_t unpicked = all_unless_background(head.inactive[0]);
  const uint64_t picked = all_unless_background(head.inactive[1]);
  Mask<Entries> tiles;
  for (int word = 0; word < Mask<Entries>::kWords; ++word) {
    const uint64_t picks = head.picks.words[word];
    tiles.words[word] =
        ~children.words[word] & (active.words[word] | (picks & picked) | (~picks & unpicked));
  }
  return tiles;
}

}  // namespace

template <class T>
VdbTree<T>::VdbTree(const InputFile& file, const VdbGrid& grid)
    : cursor_(file, grid.transform_offset, kWindowBytes),
      grid_(grid),
      values_(grid, element_of(grid).value()) {
  get_vdb_transform(cursor_);
  cursor_.skip(sizeof(int32_t));  // a count of buffers, which no longer means anything
  background_ = values_.get_one(cursor_);
}

template <class T>
void VdbTree<T>::walk(const AddTile& add_tile) {
  // This is the quick part. Decoding the leaves goes through the file again, and shows progress.
  Scope unwatched = current_scope();
  unwatched.progress = nullptr;
  const ScopeGuard guard(unwatched);
  walk_root(add_tile);
  walk_leaves();
}

template <class T>
void VdbTree<T>::walk_root(const AddTile& add_tile) {
  const auto tile_count = cursor_.get<uint32_t>();
  const auto child_count = cursor_.get<uint32_t>();
  std::set<Vec3i, std::less<>, PageAllocator<Vec3i>> places;
  const auto get_place = [&] {
    const auto first = cursor_.get<Vec3i>();
    if (cell_start(first, kUpperSide) != first || !places.insert(first).second) {
      fail_damaged_vdb(cursor_.file(), "a node is out of place");
    }
    return first;
  };
  for (uint32_t i = 0; i < tile_count; ++i) {
    const VdbTile<T> tile = {get_place(), kUpperSide, values_.get_one(cursor_),
                             cursor_.get<char>() != 0};
    if (tile.active || tile.value != background_) add_tile(tile);
  }
  for (uint32_t i = 0; i < child_count; ++i) walk_node<kUpperBlocks>(get_place(), add_tile);
  // The leaves' values are in this order, even if the root's children were not.
  const auto place = [](const VdbLeaf& leaf) { return place_in_walk(leaf.first); };
  if (!std::ranges::is_sorted(leaves_, std::less(), place)) {
    std::ranges::sort(leaves_, std::less(), place);
  }
}

template <class T>
template <int Entries>
void VdbTree<T>::walk_node(Vec3i first, const AddTile& add_tile) {
  constexpr bool kIsUpper = Entries == kUpperBlocks;
  const auto place = [&](int n) { return first + (kIsUpper ? block_offset(n) : brick_offset(n)); };
  const auto children = cursor_.get<Mask<Entries>>();
  const auto active = cursor_.get<Mask<Entries>>();
  const VdbNodeHead<T, Entries> head = values_.get_head(cursor_, active, background_);
  Buffer<T> list(head.listed);
  values_.get_list(cursor_, list);
  if (head.listed > 0) {
    list.resize(Entries);
    spread(head, active, list.data());
  }
  tiles_of(children, active, head, background_).for_each([&](int n) {
    const T value = list.empty() ? head.inactive[head.picks[n]] : list[n];
    if (!active[n] && value == background_) return;
    add_tile({place(n), kIsUpper ? kBlockSide : kBrickSide, value, active[n]});
  });
  children.for_each([&](int n) {
    if constexpr (kIsUpper) {
      walk_node<kBlockBricks>(place(n), add_tile);
    } else {
      const auto mask = cursor_.get<BrickMask>();
      leaves_.push_back({place(n), mask.count(), digest_of(mask), 0});
    }
  });
}

template <class T>
void VdbTree<T>::walk_leaves() {
  for (VdbLeaf& leaf : leaves_) {
    leaf.offset = cursor_.offset();
    values_.skip_list(cursor_, get_head(cursor_, leaf).listed);
  }
  // Bytes that are left over are padding, but in a later format they may mean anything.
  const uint64_t end = grid_.end_offset.value_or(cursor_.offset());
  if (cursor_.offset() > end || (cursor_.offset() < end && grid_.is_of_later_format)) {
    fail_damaged_vdb(cursor_.file(), "a grid does not end where its descriptor says");
  }
}

template <class T>
const VdbLeaf* VdbTree<T>::find_leaf(Vec3i first) const {
  const auto found = std::partition_point(leaves_.begin(), leaves_.end(), [&](const VdbLeaf& leaf) {
    return place_in_walk(leaf.first) < place_in_walk(first);
  });
  return found != leaves_.end() && found->first == first ? &*found : nullptr;
}

template <class T>
BufferedCursor VdbTree<T>::cursor() const {
  return {cursor_.file(), 0, kWindowBytes};
}

template <class T>
VdbLeafHead<T> VdbTree<T>::get_head(BufferedCursor& cursor, const VdbLeaf& leaf) const {
  cursor.seek(leaf.offset);
  const auto active = cursor.get<BrickMask>();
  if (active.count() != leaf.active_count || digest_of(active) != leaf.mask_digest) {
    fail_damaged_vdb(cursor.file(), "a leaf's two masks differ");
  }
  return {values_.get_head(cursor, active, background_), active};
}

template <class T>
BrickMask VdbTree<T>::get_leaf(BufferedCursor& cursor, const VdbLeaf& leaf, T* values) const {
  const VdbLeafHead<T> head = get_head(cursor, leaf);
  get_list(cursor, {values, static_cast<size_t>(head.listed)});
  spread(head, head.active, values);
  return head.active;
}

template class VdbTree<float>;
template class VdbTree<int32_t>;

}  // namespace sdfbake
