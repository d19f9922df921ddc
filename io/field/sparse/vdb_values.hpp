// Decodes the values of a VDB tree's nodes. Each node has a byte that says what its inactive values
// are, up to two such values, a mask that picks between them, and then a compressed list.
#pragma once

#include <span>

#include "core/geometry/brick.hpp"
#include "io/field/dense/dense_array.hpp"
#include "io/field/sparse/vdb.hpp"
#include "io/field/sparse/vdb_outline.hpp"

namespace sdfbake {

// The type of a grid's values, if it is one that a field has use for.
std::optional<Element> element_of(const VdbGrid& grid);

// What comes before a node's list. T is float, or int32_t for a grid of those.
template <class T, int Entries>
struct VdbNodeHead {
  int listed;  // how many values the list has: the active ones, or all
  T inactive[2];
  Mask<Entries> picks;  // between those two, for the values that are not listed
};

template <class T>
class VdbValues {
 public:
  VdbValues(const VdbGrid& grid, Element element);

  // One that stands alone, such as a root's tile.
  T get_one(BufferedCursor& cursor) const;

  template <int Entries>
  VdbNodeHead<T, Entries> get_head(BufferedCursor& cursor, const Mask<Entries>& active,
                                   T background) const;
  void get_list(BufferedCursor& cursor, std::span<T> values) const;
  void skip_list(BufferedCursor& cursor, int count) const;

 private:
  struct StoredList {
    uint64_t bytes;
    bool is_packed;
  };
  static float negated(float value) { return -value; }
  static int32_t negated(int32_t value) {
    return static_cast<int32_t>(-static_cast<uint32_t>(value));
  }
  StoredList get_list_size(BufferedCursor& cursor, size_t count) const;
  void get_bytes(BufferedCursor& cursor, size_t count, void* into) const;

  uint32_t compression_;
  Element element_;
  Element listed_element_;
};

template <class T>
template <int Entries>
VdbNodeHead<T, Entries> VdbValues<T>::get_head(BufferedCursor& cursor, const Mask<Entries>& active,
                                               T background) const {
  using enum VdbInactive;
  const auto kind = cursor.get<VdbInactive>();
  if (kind > kAllListed) fail_damaged_vdb(cursor.file(), "a node's values are of no known kind");
  VdbNodeHead<T, Entries> head = {
      .listed =
          (compression_ & kVdbActiveOnly) != 0 && kind != kAllListed ? active.count() : Entries,
      .inactive = {kind == kBackground ? background : negated(background), background},
      .picks = {}};
  if (kind == kOneValue || kind == kMaskAndOneValue || kind == kMaskAndTwoValues) {
    head.inactive[0] = get_one(cursor);
  }
  if (kind == kMaskAndTwoValues) head.inactive[1] = get_one(cursor);
  if (kind >= kMaskOfPositives && kind != kAllListed) head.picks = cursor.get<Mask<Entries>>();
  return head;
}

// Spreads a node's list, which is at the start of `values`, over all its entries.
template <class T, int Entries>
void spread(const VdbNodeHead<T, Entries>& head, const Mask<Entries>& active, T* values) {
  if (head.listed == Entries) return;
  for (int n = Entries - 1, next = head.listed; n >= 0; --n) {
    values[n] = active[n] ? values[--next] : head.inactive[head.picks[n]];
  }
}

}  // namespace sdfbake
